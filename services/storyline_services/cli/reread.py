"""`storyline reread`."""

from collections.abc import Iterator
from contextlib import closing
from tempfile import TemporaryFile

from storyline.errors import StorylineError
from storyline.settings import Settings
from storyline.store.data_dir import DataDir
from storyline_services.cli.options import PIPELINE, PLACE, with_settings
from storyline_services.cli.publish import deliver


@with_settings(*PLACE, *PIPELINE)
def reread(settings: Settings) -> None:
    """Find the names in the stored posts again, as with another --recogniser or --names-file."""
    from storyline.kafka.bundles import make_bundles
    from storyline.posts.formats.native import encode_record
    from storyline.processors.rereader import find_rereads
    from storyline.resources.recognisers import load_recogniser
    from storyline.store.backups import frozen_store
    from storyline.store.state import StateReader
    from storyline_services.cli.inputs import Inputs, Publish
    from storyline_services.cli.output import say

    folder = DataDir(settings.data)
    if not folder.has_store():
        raise StorylineError(f"{folder.path} holds no posts to read again.")
    recogniser, read, changed = load_recogniser(settings.recogniser, settings.names_file), 0, 0
    with TemporaryFile() as records:
        with frozen_store(folder) as path, closing(StateReader(path)) as state:
            for stored, found in find_rereads(state, recogniser):
                records.write(encode_record(found) + b"\n")
                read, changed = (
                    read + 1,
                    changed + (found.names != tuple((n.text, n.role) for n in stored.names)),
                )

        def numbered() -> Iterator[tuple[int, bytes]]:
            records.seek(0)
            return enumerate((line.rstrip() for line in records), 1)

        class Rereads(Inputs):
            def send_files(self, publish: Publish) -> bool:
                tallies = publish(make_bundles("storyline reread", numbered()))
                if tallies and tallies.rejected:
                    raise StorylineError(
                        f"{tallies.rejected:,} posts kept their names. `storyline rejected` says why."
                    )
                return True

        if read:
            deliver(settings, Rereads((), (), None, None))
    say(f"{read:,} posts read again by {recogniser.label}, {changed:,} with other names.")


COMMANDS = (reread,)

"""`storyline locate`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import msgspec
import typer

from storyline.settings import Settings
from storyline.store.data_dir import DataDir
from storyline_services.cli.options import AsJson, checked, with_settings

if TYPE_CHECKING:
    from storyline.queries.account_location import Located


@with_settings("data")
def locate(
    settings: Settings,
    account: Annotated[str, typer.Argument(help="The @handle of an author.")],
    as_json: AsJson = False,
) -> None:
    """Show an account's cities by time slot, observed or inferred."""
    from storyline.messages.common import SnapshotInfo
    from storyline.queries.account_location import AccountQuery, Located, locate_account
    from storyline.store.snapshots import load_snapshot
    from storyline_services.cli.output import present

    query, folder = checked(AccountQuery, account=account), DataDir(settings.data)
    if built := folder.newest():
        found = locate_account(load_snapshot(folder, built).table, query)
        found = msgspec.structs.replace(found, snapshot=SnapshotInfo(built.id, built.built, built.posts))
    else:
        found = Located(status="not_ready", message="There is no snapshot yet: publish some posts first.")
    present(found, _lines(found), as_json=as_json)


def _lines(found: "Located") -> Iterator[str]:
    from storyline.messages.wording import plural, printable
    from storyline.places.inference.ranker import RIGHT_KM

    if found.message:
        yield printable(found.message)
        return
    yield f"{'slot':<15}  confidence  {'source':<22}  city"
    for place in found.places:
        source = f"observed, {plural(place.geotags, 'post')}" if place.geotags else "inferred"
        slot = place.slot.replace("_", " ")
        yield f"{slot:<15}  {place.confidence:>10.0%}  {source:<22}  {printable(place.city)}"
    if not all(place.geotags for place in found.places):
        yield f"\nAn inferred city is a guess. Its confidence is the chance of being within {RIGHT_KM} km."


COMMANDS = (locate,)

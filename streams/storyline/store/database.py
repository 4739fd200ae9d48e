"""Opens RocksDB folders, and checks that they are whole.

Opened for writing, RocksDB drops whatever follows a fault in its write-ahead log or manifest, and deletes the
files that it then doesn't know. So a store is first read through, by links, with nothing written.
"""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
from rocksdict import AccessType, DBCompressionType, DBRecoveryMode, Options, Rdict, ReadOptions

from storyline.errors import StorylineError
from storyline.store.data_dir import Progress, read_json
from storyline.store.disk import disk_errors, sync

FORMAT_KEY, PROGRESS_KEY = b"format", b"progress"
SEGMENT_KEYS = ord("S") << 56  # plus the revision before the segment

_OPEN_FILES = 48  # macOS allows a process 256
_DAMAGE = re.compile("Corruption|NotFound|No such file or directory|Invalid argument")


class DamagedStore(StorylineError):
    """The store failed its integrity check, and was left unchanged."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(
            f"{path} is damaged: {cause}. Nothing in it was changed. "
            "Run `storyline restore` with a backup and a new --data folder."
        )
        self.cause = cause


def database_options() -> Options:
    """Returns the RocksDB options that every store is opened with."""
    options = Options(raw_mode=True)
    options.set_max_open_files(_OPEN_FILES)
    options.set_table_cache_num_shard_bits(0)  # each shard would keep a file open
    options.set_max_file_opening_threads(1)
    options.set_compression_type(DBCompressionType.lz4())
    options.set_enable_blob_files(True)  # large segments are written once, and left out of compaction
    options.set_min_blob_size(65_536)
    options.set_keep_log_file_num(2)
    options.set_max_log_file_size(1 << 20)
    options.set_max_manifest_file_size(1 << 22)  # each checkpoint copies it
    return options


def open_checkpoint(path: Path, *, pinned: bool) -> tuple[Rdict, object]:
    """Opens a store that nobody writes. Returns it, and an object to hold for as long as it is read.

    A `pinned` one keeps its tables open, so its posts outlive the removal of its folder. It also keeps each
    blob file that it reads, of which there is one for a batch, so it is not for reading segments.
    """
    options = database_options()
    options.set_allow_mmap_reads(True)
    if pinned:
        options.set_max_open_files(-1)
    if not path.exists():  # or rocksdict would make it
        raise StorylineError(f"Can't use {path}: it has been removed.")
    links = None if os.access(path, os.W_OK) else _link_files(path)
    return Rdict(links.name if links else str(path), options, access_type=AccessType.read_only()), links


def open_live(path: Path, newest_format: int) -> Rdict:
    """Opens or creates a store for writing, once it has passed `check_store`.

    A rewrite that was cut short is finished or undone.
    """
    if (found := _find_store(path)) == path and not _holds_data(path):
        shutil.rmtree(path, ignore_errors=True)  # its making was cut short
    else:
        check_store(found, newest_format, _read_reported(path))
    if found != path:
        found.rename(path)
        sync(path.parent)
    for leftover in (".new", ".old"):
        shutil.rmtree(path.with_suffix(leftover), ignore_errors=True)
    return Rdict(str(path), database_options())


def check_store(path: Path, newest_format: int, reported: Progress | None) -> None:
    """Reads every block of a store that nobody writes, and raises if any is missing or fails its checksum.

    A log that has lost its end looks like one whose last write was cut short. Only `reported`, the progress
    that was acknowledged, tells them apart. Without it, any garbled record is damage.
    """
    with _inspected(path, strict=reported is None) as db:
        check_format(db, path, newest_format)
        progress = read_progress(db)
        if reported and not progress.includes(reported):
            raise DamagedStore(path, "it lacks posts that were acknowledged")
        for number in re.findall(r"blob_file_number: (\d+)", db.property_value("rocksdb.sstables") or ""):
            if not (path / (name := f"{int(number):06}.blob")).exists():
                raise DamagedStore(path, f"{name} is missing")
        segments = {(SEGMENT_KEYS + each).to_bytes(8) for each in range(progress.base, progress.revision)}
        if missing := _scan(db, segments):  # as when the manifest has lost its end, and the log has not
            raise DamagedStore(path, f"it lacks {len(missing):,} of its batches")


def check_format(db: Rdict, path: Path, newest_format: int) -> None:
    """Raises if the store's format is newer than this Storyline reads."""
    if (found := int(db.get(FORMAT_KEY) or newest_format)) > newest_format:
        raise StorylineError(
            f"{path} has format {found}, and this Storyline reads up to {newest_format}. Upgrade it."
        )


def read_progress(db: Rdict) -> Progress:
    """Reads count's progress from an open store."""
    return msgspec.json.decode(db.get(PROGRESS_KEY) or b"{}", type=Progress)


def peek_progress(path: Path) -> Progress:
    """Reads the progress of a store that nobody writes, and changes nothing."""
    if (found := _find_store(path)) == path and not _holds_data(path):
        return Progress()
    with _inspected(found, strict=False) as db, suppress(msgspec.DecodeError):
        return read_progress(db)
    return Progress()  # of a newer format, which `open_live` refuses


def _scan(db: Rdict, wanted: set[bytes]) -> set[bytes]:
    """Reads every record, so that RocksDB checks it. Returns the wanted keys that are absent."""
    absent, once = set(wanted), ReadOptions()
    once.fill_cache(False)  # type: ignore[call-arg]
    cursor = db.iter(once)
    try:
        cursor.seek_to_first()
        while cursor.valid():
            absent.discard(cursor.key())
            cursor.next()
        cursor.status()
    finally:
        del cursor  # which would keep the files open
    return absent


def _find_store(path: Path) -> Path:
    """Returns the folder that has the whole store: `path`, or the new one if a rewrite's swap was cut
    short."""
    cut_short = path.with_suffix(".old").exists() and not path.exists()
    return path.with_suffix(".new") if cut_short else path


def _read_reported(path: Path) -> Progress | None:
    return read_json(path.with_name("progress.json"), Progress)


def _holds_data(path: Path) -> bool:
    """Whether anything has been written to the store, by its own files or by what was reported."""
    files = (file for kind in ("sst", "blob", "log") for file in path.glob(f"*.{kind}"))
    reported = _read_reported(path) or Progress()
    return any(file.stat().st_size for file in files) or not Progress().includes(reported)


@contextmanager
def _inspected(path: Path, *, strict: bool) -> Iterator[Rdict]:
    if not (path / "CURRENT").exists():
        raise DamagedStore(path, "its file CURRENT is missing" if path.exists() else "the folder is missing")
    options = database_options()
    if strict:
        options.set_wal_recovery_mode(DBRecoveryMode.tolerate_corrupted_tail_records())
    with _link_files(path) as links, disk_errors(path):
        try:
            db = Rdict(links, options, access_type=AccessType.read_only())
            try:
                yield db
            finally:
                db.close()
        except Exception as error:
            if type(error) is Exception and _DAMAGE.search(str(error)):
                raise DamagedStore(path, str(error).replace(f"{links}/", "").rstrip(". ")) from None
            raise


def _link_files(path: Path) -> TemporaryDirectory[str]:
    """Returns a folder of links to a store's files: rocksdict writes into each folder that it opens."""
    links = TemporaryDirectory(prefix="storyline-")
    for file in path.iterdir():
        if file.name != "rocksdict-config.json":
            Path(links.name, file.name).symlink_to(file.absolute())
    return links

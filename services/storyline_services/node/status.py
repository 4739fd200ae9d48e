"""The status report of a data folder, for `storyline status` and GET /api/status."""

from msgspec import Struct

from storyline.exports.overview import Fact, describe_coverage, explain_tallies
from storyline.messages.common import SnapshotInfo
from storyline.messages.overview import Coverage
from storyline.store.data_dir import DataDir
from storyline.tallies import Tallies


class NodeStatus(Struct, frozen=True):
    """A data folder's status: its tallies of posts, its newest snapshot and its digest."""

    posts: Tallies
    entities: int
    snapshot: SnapshotInfo | None
    current: bool  # whether the snapshot has every stored post
    digest: str
    url: str | None  # of the running service
    coverage: Coverage = Coverage()  # of the snapshot
    overview: list[Fact] = []  # `coverage` in words
    tallies: list[Fact] = []  # `posts` in words


def read_status(folder: DataDir) -> NodeStatus:
    """Reads a data folder's status from its files, whether or not a node is running."""
    built, progress, running = folder.newest(), folder.progress(), folder.running()
    filtered = min(built.filtered, progress.posts.stored) if built else 0
    posts = progress.posts + Tallies(stored=-filtered, filtered=filtered)
    coverage = built.coverage if built else Coverage()
    return NodeStatus(
        posts=posts,
        entities=built.entities if built else 0,
        snapshot=SnapshotInfo(built.id, built.built, built.posts) if built else None,
        current=progress.revision == (built.revision if built else 0),
        digest=f"{progress.digest:016x}",
        url=running.url if running else None,
        coverage=coverage,
        overview=describe_coverage(coverage),
        tallies=explain_tallies(posts),
    )

"""Answers every kind of question from a data folder's newest snapshot."""

from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar

from storyline.messages.common import Outcome
from storyline.messages.errors import QueryError
from storyline.messages.queries import (
    Activity,
    ActivityQuery,
    ClusterQuery,
    EntityList,
    EntityQuery,
    ExpandedTerms,
    GraphFile,
    GraphQuery,
    Neighbourhood,
    PostPage,
    PostQuery,
    PrefixQuery,
    ProposalQuery,
    Proposals,
    SeedQuery,
    TopicList,
    TopicQuery,
)
from storyline.messages.stories import Reply, Request
from storyline.settings import Settings
from storyline.store.data_dir import DataDir

if TYPE_CHECKING:
    from storyline.queries.snapshot_queries import SnapshotQueries

Answer = TypeVar("Answer", bound=Outcome)


class QueryEngine:
    """Safe to share between threads. A question is answered wholly from the snapshot that it began with."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._folder = settings, DataDir(settings.data)
        self.teller: SnapshotQueries | None = None
        self.not_ready_reason = (
            "There is no snapshot yet: publish some posts first."  # while there is no teller
        )

    def refresh(self, *, warm: bool = False) -> bool:
        """Swaps in a newer snapshot if there is one. With `warm`, no request waits for code to load."""
        built = self._folder.newest()
        if built is None or (self.teller and self.teller.info.id == built.id):
            return False
        from storyline.store.snapshots import open_teller

        teller = open_teller(self._folder, built, view_memory_mb=self._settings.view_memory_mb)
        if warm:
            with suppress(Exception):  # whoever asks the same is told what went wrong
                if len(top := teller.suggestions(PrefixQuery(limit=2)).entities) == 2:
                    teller.tell(Request(top[0].id, top[1].id))
        self.teller = teller
        return True

    def is_quick(self, request: Request) -> bool:
        return self.teller is None or self.teller.is_quick(request)

    def tell(self, request: Request, *, patient: bool = True) -> Reply:
        return self._ask(lambda teller: teller.tell(request, patient=patient), Reply, id=request.id)

    def entities(self, query: EntityQuery) -> EntityList:
        return self._ask(lambda teller: teller.entities(query), EntityList)

    def suggestions(self, query: PrefixQuery) -> EntityList:
        return self._ask(lambda teller: teller.suggestions(query), EntityList)

    def proposals(self, query: ProposalQuery) -> Proposals:
        return self._ask(lambda teller: teller.proposals(query), Proposals)

    def activity(self, query: ActivityQuery) -> Activity:
        return self._ask(lambda teller: teller.activity(query), Activity)

    def topics(self, query: TopicQuery) -> TopicList:
        return self._ask(lambda teller: teller.topics(query), TopicList)

    def posts(self, query: PostQuery) -> PostPage:
        return self._ask(lambda teller: teller.posts(query), PostPage)

    def expansion(self, query: SeedQuery) -> ExpandedTerms:
        return self._ask(lambda teller: teller.expansion(query), ExpandedTerms)

    def surroundings(self, query: ClusterQuery) -> Neighbourhood:
        return self._ask(lambda teller: teller.surroundings(query), Neighbourhood)

    def graph(self, query: GraphQuery) -> GraphFile:
        from storyline.exports.graph_xml import export_graph

        def exported(teller: "SnapshotQueries") -> GraphFile:
            snapshot, around = teller.centred(query.entity)
            chunks = export_graph(snapshot, around, hops=query.hops, limit=query.limit, format=query.format)
            return GraphFile(snapshot=teller.info, chunks=chunks)

        return self._ask(exported, GraphFile)

    def _ask(self, ask: Callable[["SnapshotQueries"], Answer], kind: type[Answer], **fields: Any) -> Answer:
        teller = self.teller
        if teller is None:
            return kind(status="not_ready", message=self.not_ready_reason, **fields)
        try:
            return ask(teller)
        except QueryError as refusal:
            return kind(
                status=refusal.status,
                message=refusal.message,
                about=refusal.about,
                suggestions=refusal.suggestions,
                snapshot=teller.info,
                **fields,
            )

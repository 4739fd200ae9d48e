"""What can be asked from Python, of a data folder or of a service alike."""

from abc import ABC, abstractmethod
from typing import Protocol

from storyline.local.export_files import PathName, graph_format, write_whole
from storyline.local.results import Entities, Posts, Told, answered, entities_of, posts_of, told
from storyline.local.signatures import checked, takes_fields_of
from storyline.messages.queries import EntityList, EntityQuery, GraphFile, GraphQuery, PostPage, PostQuery
from storyline.messages.stories import Reply, Request


class Source(Protocol):
    def tell(self, request: Request) -> Reply: ...
    def entities(self, query: EntityQuery) -> EntityList: ...
    def posts(self, query: PostQuery) -> PostPage: ...
    def graph(self, query: GraphQuery) -> GraphFile: ...


class BaseClient(ABC):
    """Each method raises `Unanswered` for a name that is not exactly one entity's."""

    @abstractmethod
    def _source(self) -> Source: ...

    @takes_fields_of(Request)
    def tell(self, request: Request) -> Told:
        """How two people or organisations are connected; without `to`, the stories that lead out of one."""
        return told(self._source().tell(request))

    @takes_fields_of(EntityQuery)
    def entities(self, query: EntityQuery) -> Entities:
        """The entities with this text in a name, most mentioned first."""
        return entities_of(self._source().entities(query))

    @takes_fields_of(PostQuery)
    def posts(self, query: PostQuery) -> Posts:
        """The posts with these words and entities, or those behind a hop, newest first."""
        return posts_of(self._source().posts(query))

    def save_graph(
        self, path: PathName, *, around: str | None = None, hops: int = 1, limit: int | None = None
    ) -> None:
        """Writes a .graphml or .gexf file of the whole graph, or of what is within `hops` of an entity."""
        query = checked(GraphQuery(around, hops, limit, graph_format(path)))
        write_whole(path, answered(self._source().graph(query)).chunks)

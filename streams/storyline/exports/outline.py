"""The titles, notices and order of a reply's parts, shared by the terminal, the page and the exports."""

from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from storyline.exports.phrases import (
    NOT_NOTABLE,
    ROUTES,
    distinct_stories,
    format_chance,
    format_episode,
    format_pair_chance,
    format_relation,
    format_suggestions,
)
from storyline.messages.common import EntityInfo, Quote
from storyline.messages.stories import Direct, Episode, Hop, Reply, Request, Story
from storyline.messages.wording import format_period, plural, printable

CAUTION = "A story is a lead. It shows what posts say, not that what they say is true."
SOURCE = "Made with Storyline. Times are UTC."
_DIRECT_SHOWN = 3


class Step(NamedTuple):
    """A hop with its number, its two entities, and whether it is its story's weakest."""

    number: int
    left: EntityInfo
    right: EntityInfo
    hop: Hop
    weakest: bool

    @property
    def relation(self) -> str:
        """The sentence on how the two entities are related, without their handles."""
        return format_relation(self.hop, replace(self.left, handle=None), replace(self.right, handle=None))


def story_steps(story: Story) -> list[Step]:
    """Returns a story's hops as steps. The weakest has the least similarity, unless all are equal.

    A hop to an issue is not in the graph, so a story through one has no weakest.
    """
    similarities = [hop.similarity for hop in story.hops]
    least = min(similarities) * (1 + 1e-9)
    return [
        Step(number, *ends, hop, 0 < hop.similarity <= least < max(similarities))
        for number, (hop, ends) in enumerate(zip(story.hops, pairwise(story.entities), strict=True), 1)
    ]


def stories_shown(reply: Reply, request: Request | None, *, unfold: bool = False) -> list[tuple[Story, bool]]:
    """Returns each story to show, and whether in full or as one line.

    A chain that chance explains, or that says less than another, is left out unless it was asked for: in
    full by a route or a `via`, and as a line by other limits on the chain, or by asking about one entity.
    """
    request = request or Request("", "")
    unfold |= request.route != "auto" or bool(request.via)
    listed = len(reply.ends) == 1 or any(
        (request.alternatives, request.indirect, request.max_hops, request.kinds)
    )
    return [
        (story, unfold or worthy) for story, worthy in distinct_stories(reply) if unfold or worthy or listed
    ]


class Passage(NamedTuple):
    """Some direct posts under a heading, each with a label that says why. Either may be empty."""

    heading: str
    quotes: list[tuple[str, Quote]]
    episode: Episode | None = None


def direct_passages(direct: Direct) -> list[Passage]:
    """Returns the first and the most telling post of each episode; without several, the best posts too."""
    passages = []
    for episode in direct.episodes:
        quotes = [("First", episode.first), ("Most telling", episode.telling)]
        if episode.first == episode.telling:
            quotes = [("First, and most telling" * (episode.count > 1), episode.first)]
        passages.append(Passage(format_episode(episode) * (len(direct.episodes) > 1), quotes, episode))
    quoted = [quote for passage in passages for _, quote in passage.quotes]
    more = [("", quote) for quote in direct.posts if quote not in quoted][
        : max(_DIRECT_SHOWN - len(quoted), 0)
    ]
    undated = direct.count > sum(episode.count for episode in direct.episodes)
    if more and (len(passages) < 2 or undated):
        passages.append(Passage("Others" * (len(passages) > 1), more))
    return passages


def direct_quotes(direct: Direct) -> list[Quote]:
    """Returns the posts of `direct_passages`, which a story of one hop needn't repeat."""
    return [quote for passage in direct_passages(direct) for _, quote in passage.quotes]


def lead_lines(reply: Reply) -> list[str]:
    """Returns the answer in a sentence and, for a pair without direct posts, its chance."""
    chance = reply.chance is not None and not reply.direct.count and format_pair_chance(reply.chance)
    return [printable(line) for line in (reply.summary, chance) if line]


def story_notes(story: Story, reply: Reply) -> list[str]:
    """Returns what stands under a story's heading: its reason, and its chance unless that is said above."""
    said = len(story.hops) == 1 if reply.direct.count else story.chance == reply.chance
    return [printable(note) for note in (story.reason, not said and format_chance(story)) if note]


def format_route(story: Story, reply: Reply) -> str:
    """Returns what a story is called: by its route or, among several reasons, by its number."""
    reasons = [each for each in reply.stories if each.reason and len(reply.ends) > 1]
    return f"Reason {reasons.index(story) + 1}" if story in reasons and reasons[1:] else ROUTES[story.route]


def format_verdict(reply: Reply) -> str | None:
    """Returns the words that no connection is notable, unless one is or the summary has them."""
    said = NOT_NOTABLE[:-1] in (reply.summary or "")
    return NOT_NOTABLE if reply.stories and not reply.notable and not said else None


def format_title(reply: Reply) -> str:
    """Returns an export's title, made from the names of the ends."""
    names = " and ".join(end.name for end in reply.ends)
    return f"Stories from {names}" if len(reply.ends) == 1 else names or "No story"


def reply_notices(reply: Reply, request: Request) -> list[str]:
    """Returns the messages and warnings that stand above a reply's stories."""
    doubtful = not reply.notable and stories_shown(reply, request)
    caution = "Chance alone could explain what follows." if doubtful else None
    doubt = " ".join(each for each in (format_verdict(reply), caution) if each)
    return [notice for notice in (*reply.warnings, reply.message, format_suggestions(reply), doubt) if notice]


def format_heading(story: Story, reply: Reply) -> str:
    """Returns a story's heading: its route and its number of hops."""
    return f"{format_route(story, reply)}, in {plural(len(story.hops), 'hop')}"


def format_entity_details(entity: EntityInfo) -> str:
    """Returns the line under an entity's name: its handle, kind, period and number of posts."""
    handle = entity.kind != "account" and entity.handle and f"@{entity.handle}"
    period = entity.period and format_period(*entity.period)
    notes = (handle, entity.kind != "name" and entity.kind, period, plural(entity.posts, "post"))
    return " · ".join(note for note in notes if note)

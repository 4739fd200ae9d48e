"""Declares every question but the story request, which has Kafka's topics too."""

from typing import Any

from storyline.messages.coordination import AccountGraphQuery, Coordination, CoordinationQuery
from storyline.messages.corrections import CorrectionList, CorrectionQuery, Review, ReviewQuery
from storyline.messages.files import File, PostFileQuery, StoryFileQuery
from storyline.messages.overview import Overview, OverviewQuery
from storyline.messages.queries import (
    Activity,
    ActivityQuery,
    ClusterQuery,
    EntityList,
    EntityQuery,
    ExpandedTerms,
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
from storyline.messages.trace import Trace, TraceQuery
from storyline.queries.question import Question


class Questions:
    """Each attribute is a question: `GET /api/NAME` over HTTP, and a method of every Python client."""

    overview = Question(
        OverviewQuery,
        Overview,
        "storyline.queries.overview:describe_selection",
        "The period, authors, platforms and languages of all the posts, or of a selection.",
    )
    suggestions = Question(
        PrefixQuery,
        EntityList,
        "storyline.queries.entities:suggest_entities",
        "The most mentioned entities in whose names some word starts with the text.",
        quick=True,
    )
    entities = Question(
        EntityQuery,
        EntityList,
        "storyline.queries.entities:find_entities",
        "The entities with the text anywhere in a name, or else with a name like it.",
    )
    posts = Question(
        PostQuery,
        PostPage,
        "storyline.queries.posts:list_posts",
        "Posts by their words, entities, authors, period, topic or the hop that they show, newest first.",
    )
    trace = Question(
        TraceQuery,
        Trace,
        "storyline.queries.trace:trace_posts",
        "Of some posts: the first, a timeline with its bursts, the groups of copies, and the authors.",
    )
    coordination = Question(
        CoordinationQuery,
        Coordination,
        "storyline.queries.coordination:find_coordination",
        "Groups of accounts that repeatedly post the same text or link, or repost the same post, at the same "
        "time, with the actions that show it. It is evidence, and no verdict.",
    )
    clusters = Question(
        ClusterQuery,
        Neighbourhood,
        "storyline.queries.neighbourhood:describe_neighbourhood",
        "An entity with all its aliases, its neighbours, and its cluster in each layer.",
    )
    activity = Question(
        ActivityQuery,
        Activity,
        "storyline.queries.activity:count_activity",
        "How many posts there are over time, in all and of some entities.",
    )
    topics = Question(
        TopicQuery,
        TopicList,
        "storyline.queries.topic_report:topic_report",
        "The largest topics of a period or an entity, each over time and with its main entities.",
    )
    proposals = Question(
        ProposalQuery,
        Proposals,
        "storyline.queries.proposals:propose_stories",
        "Stories worth opening, for someone who has no question yet.",
    )
    expansion = Question(
        SeedQuery,
        ExpandedTerms,
        "storyline.queries.expansion:expand_seeds",
        "The terms of the subject that some seed words grow into.",
    )
    corrections = Question(
        CorrectionQuery,
        CorrectionList,
        "storyline.queries.corrections:list_corrections",
        "Users' merges, splits, rosters and other corrections, the last on the log first.",
    )
    review = Question(
        ReviewQuery,
        Review,
        "storyline.queries.review:review_names",
        "Names that may be wrongly merged, may be one entity, or may cover namesakes, by the posts affected.",
    )


QUESTIONS: list[Question[..., Any, Any]] = [
    each for each in vars(Questions).values() if isinstance(each, Question)
]

# Their answers are files and not JSON, so they have routes and methods of their own.
POSTS_FILE = Question(PostFileQuery, File, "storyline.exports.evidence:export_posts", "Posts as a file.")
STORY_FILE = Question(StoryFileQuery, File, "storyline.exports.evidence:export_reply", "A reply as a file.")
ACCOUNTS_FILE = Question(
    AccountGraphQuery,
    File,
    "storyline.exports.account_graph:export_account_graph",
    "The graph of accounts as a file.",
)
GRAPH_FILE = Question(
    GraphQuery, File, "storyline.exports.graph_xml:export_graph_file", "The graph as a file."
)

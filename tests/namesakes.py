"""Posts about two people called Robin Hale, one a goalkeeper and one a chemist, and about their worlds."""

from datetime import UTC, datetime
from random import Random

from storyline.corpus.enrichers.senses.apply import with_senses
from storyline.corpus.enrichers.senses.fit import find_senses
from storyline.corpus.weights import parse_weights
from storyline.messages.common import SnapshotInfo
from storyline.snapshot.loaded import LoadedSnapshot
from storyline.snapshot.snapshot import build_snapshot

NAME = "Robin Hale"
SUBJECTS = {
    "sport": """keeper penalty league striker derby stadium goal referee coach transfer season tackle cup
        pitch injury captain fans winger header corner offside bench final trophy""".split(),  # noqa: SIM905
    "science": """catalyst polymer laboratory enzyme journal molecule reaction solvent thesis grant crystal
        acid isotope lecture compound spectrum patent protein oxide sample bond alloy ion seminar""".split(),  # noqa: SIM905
}
COMPANY = {"sport": ["Dale United", "Tom Acker"], "science": ["Wren Institute", "Ida Voss"]}


def posts_on(subject, count, *, name=NAME, first=0):
    for n in range(first, first + count):
        random = Random(f"{subject}{name}{n}")
        words = random.sample(SUBJECTS[subject], 6)
        words.insert(random.randrange(4), name)
        yield {
            "id": f"{subject}-{name[0]}{n}",
            "time": 1_900_000_000 + n * 86_400,
            "text": " ".join(words),
            "names": [name, *random.sample(COMPANY[subject], n % 3 == 0)],
        }


def two_worlds(count=60):
    return [post for subject in SUBJECTS for post in posts_on(subject, count)]


def corrections_of(memory):
    return [correction for segment in memory.segments for correction in segment.corrections]


def senses_of(memory):
    return find_senses(memory.corpus(), corrections_of(memory), memory.post, auto_split=True)


def divided(memory):
    return with_senses(memory.corpus(), senses_of(memory))


def posts_by_sense(memory, corpus):
    """The ids of each sense's posts."""
    posts = corpus.table.members.transposed(len(corpus.entities))
    return {
        entity.id: {memory.post(slot).key for slot in corpus.table.slots[posts.row(n)].tolist()}
        for n, entity in enumerate(corpus.entities)
        if entity.is_sense
    }


def teller_of(memory, corpus):
    info = SnapshotInfo(1, datetime(2030, 1, 1, tzinfo=UTC), len(memory.bodies))
    return LoadedSnapshot(
        build_snapshot(corpus, parse_weights("default")), info, memory.post, view_bytes=1 << 20
    )

"""Posts with two topics, a name that is split, one that perhaps should be, and an inferred place."""

from tests.corpus.test_geolocation import friend_of, post, villagers
from tests.namesakes import posts_on, two_worlds
from tests.subjects import two_subjects

DOUBTFUL = "Jo Park"
_DAY = "2020-01-09T12:00:00Z"

POSTS = [
    *two_subjects(),
    *two_worlds(),
    *posts_on("sport", 20, name=DOUBTFUL),
    *posts_on("science", 20, name=DOUBTFUL),
    *villagers(),
    *(friend_of("York", author) for author in ("ann", "bob")),
    post("ann", "One", time=_DAY, names=["Ed Fox"]),
    post("bob", "Two", time=_DAY, names=["Di Orr"]),
]

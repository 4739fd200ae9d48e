"""Coverage and accuracy of places, beside the `carmen` package.

Coverage is the share of tweets that get a place, a retweet by its own fields. For accuracy, a tweet's
coordinates or tagged town are the truth and are hidden, so that the profile has to find them; an account
counts once. The rules were written from accounts with even ids, and those with odd ids are held out.
"""

import gzip
import json
import warnings
from typing import NamedTuple

import carmen
import numpy as np
from geopy.distance import great_circle

from storyline.counts.features import post_place
from storyline.places.geocoder import Geocoder, Location
from storyline.posts.parse import parse_record
from storyline.posts.records import Place
from storyline.resources.geonames import load_gazetteer
from tests.benchmarks.corpora import files_of, parser_for, print_table

NEAR_KM = 161
FIELDS = ("id_str", "text", "user", "place", "coordinates")


class Case(NamedTuple):
    tweet: dict
    truth: tuple[float, float]


def tweets_of(data, corpus, parity):
    for path in files_of(data, corpus):
        with gzip.open(path) as lines:
            for tweet in map(json.loads, lines):
                if tweet["user"]["id"] % 2 == parity:
                    yield {field: tweet.get(field) for field in FIELDS} | {"text": ""}


def own_place(tweet):
    return post_place(parse_record(json.dumps(tweet).encode())[0])


def by_storyline():
    geocoder = Geocoder(load_gazetteer)
    return lambda tweet: geocoder.locate(own_place(tweet) or Place(tweet["user"].get("location") or ""))


def by_carmen():
    warnings.simplefilter("ignore")
    resolver = carmen.get_resolver()
    resolver.load_locations()

    def locate(tweet):
        _, found = resolver.resolve_tweet(tweet) or (None, None)
        if found is None or not found.country:
            return None
        return Location(found.latitude, found.longitude, bool(found.city))

    return locate


def cases_of(tweets):
    """Each account's first tweet that has a point."""
    cases = {}
    for tweet in tweets:
        if (place := own_place(tweet)) and place.lat is not None:
            hidden = tweet | {"place": None, "coordinates": None}
            cases.setdefault(tweet["user"]["id"], Case(hidden, (place.lat, place.lon)))
    return list(cases.values())


def scores(locate, tweets, cases):
    found = [each for each in map(locate, tweets) if each]
    yield f"{len(found) / len(tweets):.1%}"
    yield f"{sum(each.exact for each in found) / len(tweets):.1%}"
    # Some of carmen's places have no coordinates. They count for its coverage, and not against its accuracy.
    guesses = [(guess, case.truth) for case in cases if (guess := locate(case.tweet)) and guess.lat]
    errors = np.array([great_circle(guess[:2], truth).km for guess, truth in guesses])
    for some in (errors, errors[[guess.exact for guess, _ in guesses]]):
        yield f"{np.mean(some <= NEAR_KM):.1%} of {len(some)}"
    yield f"{np.median(errors):.0f} km"


def main():
    parser = parser_for(__doc__, ("uk2015", "pheme"))
    parser.add_argument("--tuning", action="store_true", help="score the accounts with even ids")
    arguments = parser.parse_args()
    rows, locators = [], {"Storyline": by_storyline(), "carmen": by_carmen()}
    for corpus in arguments.corpora:
        tweets = list(tweets_of(arguments.data, corpus, int(not arguments.tuning)))
        cases = cases_of(tweets)
        title = f"{corpus}: {len(tweets):,} tweets, {len(cases)} located accounts"
        rows += [[title, name, *scores(locate, tweets, cases)] for name, locate in locators.items()]
    print_table(["", "", "Placed", "…in a town", f"Within {NEAR_KM} km", "…of towns", "Median error"], rows)


if __name__ == "__main__":
    main()

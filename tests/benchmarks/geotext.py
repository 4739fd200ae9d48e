"""GeoText's users, as posts for the pipeline."""

import gzip
from typing import NamedTuple

import numpy as np

from storyline.corpus.enrichers.geolocation.enricher import infer_places
from storyline.places.gazetteer import EARTH_KM, to_cartesian
from storyline.places.inference.slots import ANY_TIME
from tests.memory import InMemoryPipeline, geocoder


class User(NamedTuple):
    handle: str
    lat: float
    lon: float
    texts: list[str]


def users_of(data, split):
    path = data / "geo" / "geotext" / f"user_info.{split}.gz"
    with gzip.open(path, "rt", encoding="latin-1", newline="\n") as lines:
        rows = [line.rstrip("\n").split("\t") for line in lines]
    return [User(name.lower(), float(lat), float(lon), text.split(" ||| ")) for name, lat, lon, text in rows]


def memory_of(known, hidden):
    """Only the known users' posts have coordinates."""
    return InMemoryPipeline(
        [
            {"author": user.handle, "text": text, "names": []}
            | ({"lat": user.lat, "lon": user.lon} if tagged else {})
            for users, tagged in ((known, True), (hidden, False))
            for user in users
            for text in user.texts
        ]
    )


def inferences_of(memory):
    return infer_places(memory.corpus(weights="default"), memory.segments, geocoder)


def answers(inferences, author_hashes, slot=ANY_TIME):
    """Each account's point and confidence in the slot. Without an answer they are NaN and 0."""
    found = np.tile([np.nan, np.nan, 0], (len(author_hashes), 1))
    for at, voice in enumerate(author_hashes):
        rows = inferences.author_rows(voice)
        for row in rows[inferences.slots[rows] == slot][:1]:
            city = inferences.city_list[inferences.cities[row]]
            found[at] = city.lat, city.lon, inferences.confidences[row]
    return to_cartesian(found[:, 0], found[:, 1]), found[:, 2]


def points_of_users(users):
    return to_cartesian([user.lat for user in users], [user.lon for user in users])


def km_between(left, right):
    """Along the great circle."""
    return 2 * EARTH_KM * np.arcsin(np.minimum(np.linalg.norm(left - right, axis=-1) / (2 * EARTH_KM), 1))

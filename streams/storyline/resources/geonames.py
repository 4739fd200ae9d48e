"""Loads the shipped towns and areas of GeoNames. training/gazetteer.py writes them; NOTICE credits them."""

import lzma
from functools import cache
from pathlib import Path

import msgspec
from xxhash import xxh3_64_hexdigest

from storyline.places import gazetteer, lexicons
from storyline.places.gazetteer import Area, Gazetteer, GazetteerTables, Town, build_gazetteer_tables
from storyline.posts import names
from storyline.resources.cache import cached_path, load_or_prepare

PLACES = Path(__file__).with_name("places.json.xz")


@cache
def load_gazetteer() -> Gazetteer:
    """Loads the gazetteer. Indexing the names takes about a second, so the index is cached on disk."""
    inputs = (PLACES, gazetteer.__file__, lexicons.__file__, names.__file__)
    digests = [xxh3_64_hexdigest(Path(str(each)).read_bytes()) for each in inputs]
    return Gazetteer(load_or_prepare(cached_path("gazetteer", digests), GazetteerTables, _index_places))


def _index_places() -> GazetteerTables:
    places = lzma.decompress(PLACES.read_bytes())
    return build_gazetteer_tables(*msgspec.json.decode(places, type=tuple[list[Town], list[Area]]))

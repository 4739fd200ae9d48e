"""Carmen's three resolvers (Dredze et al. 2013), and the MGRS cells of what they find."""

import re
import warnings
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from mgrs import MGRS
from msgspec import Struct

from storyline.places.gazetteer import Gazetteer
from storyline.places.naming import find_entry
from storyline.posts.records import Place

_POINT = re.compile(r"(?<![\d.])(-?\d{1,2}\.\d{3,}) ?, ?(-?\d{1,3}\.\d{3,})")  # as phones wrote in profiles


class Location(NamedTuple):
    lat: float
    lon: float
    exact: bool  # a town or better. Otherwise the point only stands for a region or a country


class Cell(Struct, frozen=True, order=True, array_like=True, gc=False):
    code: str  # of a square of 10 km: 30UWE96 ends in one digit of easting and one of northing
    town: str | None


class Locator:
    """Remembers its answers. The gazetteer is loaded when it is first needed."""

    def __init__(self, load: Callable[[], Gazetteer]) -> None:
        self._gazetteer, self._grid = cache(load), MGRS()
        self.cell_of, self._cell = cache(self._cell_of), cache(self._named_cell)

    def locate(self, place: Place) -> Location | None:
        """By its point, or else by its name. A profile's location is a place with only a name."""
        if place.lat is not None and place.lon is not None:
            return Location(place.lat, place.lon, True)
        if (point := _POINT.search(place.name)) and abs(float(point[1])) <= 90 >= abs(float(point[2])) / 2:
            return Location(float(point[1]), float(point[2]), True)
        gazetteer = self._gazetteer()
        if (entry := find_entry(gazetteer, place.name)) is None:
            return None
        town = gazetteer.towns[entry.town] if entry.town >= 0 else gazetteer.heartland(entry.key)
        return Location(town.lat, town.lon, entry.town >= 0)

    def _cell_of(self, place: Place) -> Cell | None:
        """None for a region or a country, whose people are not in one place."""
        found = self.locate(place)
        if found is None or not found.exact:
            return None
        return self._cell(self._grid.toMGRS(found.lat, found.lon, MGRSPrecision=1))

    def _named_cell(self, code: str) -> Cell:
        centre = f"{code[:-1]}5{code[-1]}5"
        with warnings.catch_warnings(action="ignore"):  # that the centre lies in the next band of latitude
            lat, lon = self._grid.toLatLon(centre)
        town = self._gazetteer().town_at(lat, lon)
        return Cell(code, self._gazetteer().label(town) if town else None)

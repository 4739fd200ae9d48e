"""Carmen's three resolvers (Dredze et al. 2013), and the MGRS cells of what they find."""

import re
import warnings
from collections.abc import Callable
from functools import cache, lru_cache
from typing import NamedTuple

from mgrs import MGRS
from msgspec import Struct

from storyline.places.gazetteer import Gazetteer
from storyline.places.name_lookup import find_entry
from storyline.posts.records import Place

_POINT = re.compile(r"(?<![\d.])(-?\d{1,2}\.\d{3,}) ?, ?(-?\d{1,3}\.\d{3,})")  # as phones wrote in profiles
_EQUATOR = 1e-6  # degrees. Just south of it, mgrs gives a code that it then refuses to read
_PLACES = 1 << 20  # remembered; an endless stream of geotags never repeats itself


class Location(NamedTuple):
    """The coordinates that a place resolves to, and whether they are as exact as a town."""

    lat: float
    lon: float
    exact: bool  # a town or better. Otherwise the point only stands for a region or a country


class Cell(Struct, frozen=True, order=True, array_like=True, gc=False):
    """A 10 km square of the MGRS grid, with the name of a town in or near it."""

    code: str  # of a square of 10 km: 30UWE96 ends in one digit of easting and one of northing
    town: str | None


class City(Struct, frozen=True, array_like=True, gc=False):
    """A city's name and position in the gazetteer, and the grid cell of that position."""

    name: str
    lat: float
    lon: float
    cell: Cell  # of that point


class Geocoder:
    """Resolves places to coordinates, grid cells and cities, and caches the answers.

    The gazetteer is loaded when it is first needed.
    """

    def __init__(self, load: Callable[[], Gazetteer]) -> None:
        self._gazetteer, self._grid = cache(load), MGRS()
        self.find_cell, self._cell = lru_cache(_PLACES)(self._find_cell), cache(self._named_cell)
        self.city_around = cache(self._city_around)

    @property
    def gazetteer(self) -> Gazetteer:
        """The gazetteer, loaded on first use."""
        return self._gazetteer()

    def city(self, number: int) -> City:
        """Returns the city with this number in the gazetteer."""
        town = self.gazetteer.towns[number]
        return City(self.gazetteer.full_label(town), town.lat, town.lon, self._cell_at(town.lat, town.lon))

    def locate(self, place: Place) -> Location | None:
        """Resolves a place to coordinates, by its point or else its name. None if it is unknown."""
        if place.lat is not None and place.lon is not None:
            return Location(place.lat, place.lon, True)
        if (point := _POINT.search(place.name)) and abs(float(point[1])) <= 90 >= abs(float(point[2])) / 2:
            return Location(float(point[1]), float(point[2]), True)
        gazetteer = self.gazetteer
        if (entry := find_entry(gazetteer, place.name)) is None:
            return None
        town = gazetteer.towns[entry.town] if entry.town >= 0 else gazetteer.heartland(entry.key)
        return Location(town.lat, town.lon, entry.town >= 0)

    def _find_cell(self, place: Place) -> Cell | None:
        """Returns a place's grid cell. None for a region or a country, which is in no one cell."""
        found = self.locate(place)
        if found is None or not found.exact:
            return None
        return self._cell_at(found.lat, found.lon)

    def _cell_at(self, lat: float, lon: float) -> Cell:
        return self._cell(self._grid.toMGRS(lat if abs(lat) > _EQUATOR else 0, lon, MGRSPrecision=1))

    def _city_around(self, cell: Cell) -> int:
        """Returns the gazetteer's number of the city that a cell belongs to, or -1."""
        return self.gazetteer.city_at(*self._centre(cell.code))

    def _named_cell(self, code: str) -> Cell:
        town = self.gazetteer.town_at(*self._centre(code))
        return Cell(code, self.gazetteer.label(town) if town else None)

    def _centre(self, code: str) -> tuple[float, float]:
        with warnings.catch_warnings(action="ignore"):  # that the centre lies in the next band of latitude
            lat, lon = self._grid.toLatLon(f"{code[:-1]}5{code[-1]}5")
        return lat, lon

"""The world's towns and the areas that hold them, by name and by position."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import astuple

from storyline.arrays.types import Floats
from storyline.places.lexicons import OTHER_NAMES, SHORT_FORMS
from storyline.posts.names import fold_name

EARTH_KM = 6371.0

_WITHIN_KM, _NEAR_KM = 8, 40
_CITY_KM, _METROPOLIS_KM, _COUNTRYSIDE_KM = 15, 25, 100
_METROPOLIS = 2_000_000  # people
_HEARTLAND_KM, _HEARTLAND_TOWNS = 161, 300


class Town(Struct, frozen=True, array_like=True, gc=False):
    """A town of the gazetteer, with its position, its population and the areas that hold it."""

    name: str
    lat: float
    lon: float
    population: int
    areas: tuple[str, ...]  # the keys of those that hold it, its country last


class Area(NamedTuple):
    """A country, or a part of one."""

    key: str
    name: str
    aliases: tuple[str, ...]
    codes: tuple[str, ...]  # such as TX or GBR


class Entry(Struct, frozen=True, order=True, array_like=True, gc=False):
    """A town or an area that a place name may mean. An area has its towns' population."""

    population: int
    town: int  # -1 for an area
    key: str  # empty for a town
    within: tuple[str, ...]


class GazetteerTables(NamedTuple):
    """The gazetteer's towns, areas and indexes of names, in the form that is cached on disk."""

    towns: list[Town]  # the largest first
    areas: dict[str, Area]
    named: dict[str, list[Entry]]
    coded: dict[str, list[Entry]]
    towns_in: dict[str, list[int]]


def build_gazetteer_tables(unsorted: Iterable[Town], all_areas: Iterable[Area]) -> GazetteerTables:
    """Sorts towns by size, and indexes them and their areas by name and code."""
    towns = sorted(unsorted, key=lambda town: (-town.population, astuple(town)))
    named: dict[str, list[Entry]] = defaultdict(list)
    coded: dict[str, list[Entry]] = defaultdict(list)
    towns_in: dict[str, list[int]] = defaultdict(list)
    for number, town in enumerate(towns):
        named[place_key(town.name)].append(Entry(town.population, number, "", town.areas))
        for key in town.areas:
            towns_in[key].append(number)
    areas = {area.key: area for area in all_areas if area.key in towns_in}
    for key, inside in towns_in.items():
        area, around = areas[key], towns[inside[0]].areas
        people = sum(towns[number].population for number in inside)
        entry = Entry(people, -1, key, around[around.index(key) + 1 :])
        for name in {place_key(name) for name in (area.name, *area.aliases)}:
            named[name].append(entry)
        for code in area.codes:
            coded[code.lower()].append(entry)
    for name in [name for name in named if len(name) < 3 and name.isascii()]:
        del named[name]  # more often a code or a word
    for other, name in OTHER_NAMES.items():
        named[other] += named[name]
    return GazetteerTables(towns, areas, dict(named), dict(coded), dict(towns_in))


class Gazetteer:
    """Looks up the world's towns and areas by name and by position."""

    def __init__(self, tables: GazetteerTables) -> None:
        from scipy.spatial import KDTree  # slow to import, and most processes never get here

        self.towns, self.areas, self.named, self.coded, self._towns_in = tables
        self._people = np.array([town.population for town in self.towns])
        self._points = to_cartesian([town.lat for town in self.towns], [town.lon for town in self.towns])
        self._tree = KDTree(self._points)
        self.heartland = cache(self._heartland)

    def label(self, town: Town) -> str:
        """Returns a town's name with its country's, such as `Leeds, United Kingdom`."""
        country = self.areas[town.areas[-1]].name
        return town.name if town.name == country else f"{town.name}, {country}"

    def full_label(self, town: Town) -> str:
        """Returns a town's label, with its region too if its country has another town of that name."""
        namesakes = [each for each in self.named.get(place_key(town.name), ()) if each.town >= 0]
        if len(town.areas) < 2 or sum(each.within[-1] == town.areas[-1] for each in namesakes) < 2:
            return self.label(town)
        return ", ".join([town.name, *(self.areas[key].name for key in town.areas[-2:])])

    def town_at(self, lat: float, lon: float) -> Town | None:
        """Returns the largest town within 8 km of a point, or else the nearest within 40 km."""
        point = to_cartesian([lat], [lon])[0]
        if close := self._tree.query_ball_point(point, _WITHIN_KM):
            return self.towns[int(np.min(close))]
        distance, nearest = self._tree.query(point)
        return self.towns[nearest] if distance <= _NEAR_KM else None

    def city_at(self, lat: float, lon: float) -> int:
        """Returns the number of the city that the nearest town within 100 km belongs to, or -1."""
        distance, town = self._tree.query(to_cartesian([lat], [lon])[0])
        return self.parent_city(int(town)) if distance <= _COUNTRYSIDE_KM else -1

    def parent_city(self, town: int) -> int:
        """Returns the number of the city that a town is a suburb of, or else its own.

        A city has no larger town within 15 km, and no metropolis within 25.
        """
        close, wide = (
            int(np.min(self._tree.query_ball_point(self._points[town], km)))
            for km in (_CITY_KM, _METROPOLIS_KM)
        )
        larger = wide if self._people[wide] >= _METROPOLIS else close
        return town if larger == town else self.parent_city(larger)

    def _heartland(self, area: str) -> Town:
        """The area's town that has most of its people nearby."""
        largest = self._towns_in[area][:_HEARTLAND_TOWNS]
        points = self._points[largest]
        near = np.linalg.norm(points[:, None] - points, axis=2) <= _HEARTLAND_KM
        return self.towns[largest[int((near @ self._people[largest]).argmax())]]


def place_key(name: str) -> str:
    """Normalises a place name for look-up: folded, with `saint` as `st` and the like."""
    return " ".join([SHORT_FORMS.get(word, word) for word in fold_name(name).split()])


def to_cartesian(lats: Sequence[float], lons: Sequence[float]) -> Floats:
    """Converts latitudes and longitudes to 3D points, in kilometres.

    Up to 1,000 km, a straight line is within 0.1% of the way over land.
    """
    lat, lon = np.radians(lats), np.radians(lons)
    across = EARTH_KM * np.cos(lat)
    return np.column_stack([across * np.cos(lon), across * np.sin(lon), EARTH_KM * np.sin(lat)])

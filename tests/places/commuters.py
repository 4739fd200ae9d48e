"""A seeded simulation: people who live in one English town, most of whom work in a city on weekdays."""

from typing import NamedTuple

import numpy as np

HOMES = {
    "Brighton": (50.828, -0.139),
    "Oxford": (51.752, -1.256),
    "Cambridge": (52.200, 0.117),
    "Colchester": (51.889, 0.904),
    "Northampton": (52.250, -0.883),
    "Leicester": (52.639, -1.132),
    "Stoke-on-Trent": (53.004, -2.185),
    "Preston": (53.763, -2.705),
    "York": (53.958, -1.083),
    "Sheffield": (53.383, -1.466),
}
WORKS = {"London": (51.509, -0.126), "Birmingham": (52.481, -1.900), "Manchester": (53.481, -2.237)}
POINTS = HOMES | WORKS
TIMES = [f"2020-01-{day}T{hour}:00:00Z" for day in ("08", "11") for hour in ("06", "13", "21")]  # by slot
WORKING = 1


class Person(NamedTuple):
    handle: str
    home: str
    work: str
    geotags: bool

    def town(self, slot):
        return self.work if slot == WORKING else self.home


def commuters(count, seed):
    """People, and their posts and follows.

    70% commute, to the nearest city or, one time in three, the next. 30% geotag, each of their posts with
    even odds. Each makes 3 mutual follows in their town, 3 at work and 2 anywhere. One post in ten is from a
    random place.
    """
    random, people, records = np.random.default_rng(seed), [], []
    for number in range(count):
        home = str(random.choice(list(HOMES)))
        cities = sorted(WORKS, key=lambda city: np.hypot(*np.subtract(WORKS[city], HOMES[home]) * (1, 0.6)))
        work = cities[random.random() < 1 / 3] if random.random() < 0.7 else home
        people.append(Person(f"user{number}", home, work, random.random() < 0.3))
    neighbours = {town: [each.handle for each in people if each.home == town] for town in POINTS}
    colleagues = {town: [each.handle for each in people if each.work == town] for town in POINTS}
    everyone = [each.handle for each in people]
    for person in people:
        for among, ties in ((neighbours[person.home], 3), (colleagues[person.work], 3), (everyone, 2)):
            for other in (among[at] for at in random.integers(len(among), size=ties)):
                records += [
                    {"follower": a, "followed": b}
                    for a, b in ((person.handle, other), (other, person.handle))
                ]
        for slot, time in [*enumerate(TIMES)] * 2:
            post = {
                "id": f"p{len(records)}",
                "author": person.handle,
                "time": time,
                "text": "Hello",
                "names": [],
            }
            if person.geotags and random.random() < 0.5:
                town = person.town(slot) if random.random() < 0.9 else random.choice(list(POINTS))
                post["lat"], post["lon"] = (POINTS[town] + random.normal(0, 0.02, 2)).tolist()
            records.append(post)
    return people, records

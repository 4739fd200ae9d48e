"""Where accounts are, by time slot. It holds cities, and never a finer place."""

from typing import NamedTuple

import numpy as np

from storyline.arrays.ops import lookup_sorted
from storyline.arrays.types import Floats, Hashes, Ids, Longs
from storyline.places.geocoder import City
from storyline.places.inference.slots import ANY_TIME, SLOTS, time_slots

CONFIDENT = 0.85


class InferredPlaces(NamedTuple):
    """The observed or inferred cities of accounts in each time slot, with confidences.

    There is a row for each account, slot and city: by account and slot, and then the likeliest first.
    """

    author_hashes: (
        Hashes  # ascending. They outlive any numbering, and an account that was renamed has several
    )
    author_accounts: Ids
    accounts: Ids
    slots: Ids
    cities: Ids
    confidences: Floats
    geotags: Ids  # the account's own posts from there in that slot; 0 if the place is inferred
    city_list: list[City]

    def author_rows(self, author_hash: int) -> Longs:
        """Returns the rows of the account whose handle has this hash."""
        account = lookup_sorted(np.array([author_hash], np.uint64), self.author_hashes, self.author_accounts)[
            0
        ]
        return np.arange(*self.accounts.searchsorted([account, account + 1]))

    def confident_cities(self, author_hashes: Hashes, times: Longs) -> Ids:
        """Returns the city that each author is confidently in at each time, or -1.

        `any_time` stands in for a slot with no row.
        """
        found = np.full(len(author_hashes), -1, np.int32)
        accounts = lookup_sorted(author_hashes, self.author_hashes, self.author_accounts)
        posts = np.flatnonzero(accounts >= 0)
        keys, firsts = np.unique(self.accounts * len(SLOTS) + self.slots, return_index=True)
        rows = np.full(len(SLOTS) * (self.accounts.max(initial=0) + 1), -1)
        rows[keys] = firsts
        usual = rows[accounts[posts] * len(SLOTS) + ANY_TIME]
        posts, usual = posts[usual >= 0], usual[usual >= 0]
        lons = np.array([city.lon for city in self.city_list])[self.cities[usual]]
        slotted = rows[accounts[posts] * len(SLOTS) + time_slots(times[posts], lons)]
        best = np.where(slotted >= 0, slotted, usual)
        found[posts] = np.where(self.confidences[best] >= CONFIDENT, self.cities[best], -1)
        return found

"""Answers the question of where an account posts from, in each time slot of the week."""

from typing import Literal

import numpy as np
from msgspec import Struct

from storyline.corpus.enrichers.geolocation.account_graph import author_hash
from storyline.corpus.table import PostTable
from storyline.messages.common import Outcome, Text
from storyline.places.inference.results import CONFIDENT, InferredPlaces
from storyline.places.inference.slots import SLOTS
from storyline.posts.text import fold_tag


class AccountQuery(Struct, frozen=True, forbid_unknown_fields=True):
    """Asks where the account with this handle is."""

    account: Text


class SlotPlace(Struct, frozen=True):
    """The city that an account is in during one time slot. `lat` and `lon` are the city's own."""

    slot: str
    city: str
    lat: float
    lon: float
    source: Literal["observed", "inferred"]
    confidence: float
    confident: bool  # enough for stories to use
    geotags: int  # the account's own posts from there in that slot


class Located(Outcome, frozen=True, kw_only=True):
    """The answer to an `AccountQuery`: the account's city in each time slot that has evidence."""

    account: str | None = None
    places: tuple[SlotPlace, ...] = ()


def locate_account(table: PostTable, query: AccountQuery) -> Located:
    """Returns an account's observed or inferred cities, or a message that says why it has none."""
    handle = fold_tag(query.account)
    account, voice, inferences = f"@{handle}", author_hash(handle), table.inferences
    if inferences is None:
        message = "This snapshot was built with the inference of places off. Run with `--infer-places`."
        return Located(status="bad_request", message=message, account=account)
    if places := tuple(_place(inferences, row) for row in inferences.author_rows(voice).tolist()):
        return Located(account=account, places=places)
    if np.uint64(voice) not in table.author_hashes:
        message = f"No post is by {account}. Give the handle of an account that has written one."
        return Located(status="unknown_entity", message=message, account=account)
    reason = (
        "it had no geotag, and neither its ties, its words nor its profile pointed to a city"
        if len(inferences.accounts)
        else "no author had a geotag to learn from"
    )
    return Located(
        message=f"No evidence of where {account} is. When places were last inferred, {reason}.",
        account=account,
    )


def _place(inferences: InferredPlaces, row: int) -> SlotPlace:
    city, confidence = inferences.city_list[inferences.cities[row]], float(inferences.confidences[row])
    return SlotPlace(
        slot=SLOTS[inferences.slots[row]],
        city=city.name,
        lat=city.lat,
        lon=city.lon,
        source="observed" if inferences.geotags[row] else "inferred",
        confidence=round(confidence, 3),
        confident=confidence >= CONFIDENT,
        geotags=int(inferences.geotags[row]),
    )

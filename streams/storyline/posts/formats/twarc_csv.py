"""twarc-csv's rows, which are v2 tweets spread over dotted columns."""

import json
from collections.abc import Mapping
from typing import Any

from storyline.posts.formats.tabular.cells import nested_value, whole_id

_ENTITY_KEYS = {"hashtags": "tag", "mentions": "username", "urls": "expanded_url"}


def from_row(cells: Mapping[str, str]) -> dict[str, Any]:
    """Rebuilds the flattened v2 tweet that the row was made from."""
    author_id = whole_id(cells.get("author_id", ""))
    tweet: dict[str, Any] = {
        "id": whole_id(cells.get("id", "")),
        "text": _text(cells["text"]) or None,
        "created_at": cells.get("created_at"),
        "lang": cells.get("lang"),
        "author_id": author_id,
        "author": {
            "id": author_id,
            "verified": cells.get("author.verified", "").lower() == "true",
            **{
                k: _text(cells.get(f"author.{k}", ""))
                for k in ("username", "name", "description", "location")
            },
        },
        "entities": _entities(cells),
        "geo": {"coordinates": {"coordinates": nested_value(cells.get("geo.coordinates.coordinates", ""))}},
        "edit_history_tweet_ids": nested_value(cells.get("edit_history_tweet_ids", "")),
    }
    tweet["public_metrics"] = {
        name.removeprefix("public_metrics."): cell
        for name, cell in cells.items()
        if name.startswith("public_metrics.")
    }
    references = []
    if parent_id := whole_id(cells.get("referenced_tweets.replied_to.id", "")):
        references.append({"type": "replied_to", "id": parent_id})
    if quoted_id := whole_id(cells.get("referenced_tweets.quoted.id", "")):
        references.append({"type": "quoted", "id": quoted_id})
    if original_id := whole_id(cells.get("referenced_tweets.retweeted.id", "")):
        original: dict[str, Any] = {"type": "retweeted", "id": original_id}
        if not cells["text"].startswith(("RT @", '"RT @')):  # the row has the original's text and entities
            user = {
                "id": whole_id(cells.get("retweeted_user_id", "")),
                "username": cells.get("retweeted_username"),
            }
            original |= {key: tweet[key] for key in ("text", "entities", "lang", "public_metrics")}
            original |= {"author": user, "author_id": user["id"]}
        references.append(original)
    return tweet | {"referenced_tweets": references or nested_value(cells.get("referenced_tweets", "")) or []}


def _text(cell: str) -> str:
    """Decodes a text cell. Early versions wrote a JSON string; later ones escape only line breaks."""
    if cell.startswith('"') and cell.endswith('"') and cell.isascii():
        try:
            return str(json.loads(cell)).encode(errors="replace").decode()
        except ValueError:
            pass
    return cell.replace("\\n", "\n")


def _entities(cells: Mapping[str, str]) -> dict[str, list[object]] | None:
    entities = {}
    for kind, key in _ENTITY_KEYS.items():
        items = nested_value(cells.get(f"entities.{kind}", ""))
        if isinstance(items, list):
            entities[kind] = [{key: item} if isinstance(item, str) else item for item in items]
    return entities or None

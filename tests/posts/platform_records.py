"""Small records in platforms' own formats."""

ID = "593891099434983425"
DATE = "Thu Apr 30 21:34:06 +0000 2015"


def user(handle, **fields):
    return {"id_str": str(sum(handle.encode())), "screen_name": handle, "name": handle.title()} | fields


def tweet(id, by, text, mentions=(), **fields):
    """In Twitter's v1.1 format. `by` is a handle or a `user`."""
    entities = {"user_mentions": list(mentions), "hashtags": [], "urls": []}
    author = user(by) if isinstance(by, str) else by
    return {"id_str": id, "created_at": DATE, "text": text, "user": author, "entities": entities} | fields


def bluesky(did, collection, rkey, record=None):
    """A Jetstream event that makes the record or, without one, deletes it."""
    commit = {
        "operation": "create" if record else "delete",
        "collection": f"app.bsky.{collection}",
        "rkey": rkey,
    }
    commit |= {"record": record | {"createdAt": "2025-01-01T00:00:00Z"}} if record else {}
    return {"did": f"did:plc:{did}", "time_us": 1_735_689_600_000_000, "kind": "commit", "commit": commit}

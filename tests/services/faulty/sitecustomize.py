"""With this folder on PYTHONPATH, looking up the name Boom hits a bug, and views take a while to build."""

import time

from storyline.snapshot import view_cache
from storyline.snapshot.entity_index import EntityIndex

named, build_view = EntityIndex.named, view_cache.build_view


def named_or_broken(self, text):
    if text == "Boom":
        raise ZeroDivisionError("a planted bug")
    return named(self, text)


EntityIndex.named = named_or_broken
view_cache.build_view = lambda *arguments: time.sleep(0.05) or build_view(*arguments)

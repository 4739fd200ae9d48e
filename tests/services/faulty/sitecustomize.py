"""With this folder on PYTHONPATH, looking up the name Boom hits a bug, and views take a while to build."""

import time

from storyline.stories import views
from storyline.stories.directory import Directory

named, build_view = Directory.named, views.view_of


def named_or_broken(self, text):
    if text == "Boom":
        raise ZeroDivisionError("a planted bug")
    return named(self, text)


Directory.named = named_or_broken
views.view_of = lambda *arguments: time.sleep(0.05) or build_view(*arguments)

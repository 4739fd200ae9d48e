"""A reply as HTML that needs no network and runs no script."""

from storyline.exports.markup import render
from storyline.stories.messages import Reply


def report_of(reply: Reply) -> str:
    """A whole page."""
    return render("page.html", reply=reply)


def fragment_of(reply: Reply) -> str:
    """The report for a place in another page, such as a notebook, whose colours it takes."""
    return render("report.html", reply=reply)

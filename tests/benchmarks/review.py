"""Prints the answers to the questions set aside, shuffled and without their routes, for a reviewer to label.

Each question is answered twice: as `auto` prints it, and by the paper's method, which is the `strongest`
chain alone. With --labels, scores a file of lines like `17 accept` instead.
"""

import csv
import re
from collections import Counter
from io import StringIO
from pathlib import Path
from random import Random

from msgspec.structs import replace
from rich.console import Console

from storyline.exports.terminal import draw_reply
from storyline.messages.errors import QueryError
from storyline.messages.stories import Direct, Request
from storyline.stories.answer import answer_request
from tests.benchmarks.corpora import STORIES, parser_for, print_table, teller_of

QUESTIONS = Path(__file__).with_name("questions.tsv")
ROUTES = ("auto", "strongest")
TELLING = r"(?m)^ *(\d+% of random pairs|Its posts show no more|For its evidence).*\n| Same subject as .*"


def items():
    with QUESTIONS.open() as lines:
        aside = [row for row in csv.DictReader(lines, delimiter="\t") if row["use"] == "aside"]
    shuffled = [(question, route) for question in aside for route in ROUTES]
    Random(2027).shuffle(shuffled)
    return enumerate(shuffled, 1)


def answer(loaded, question, route):
    try:
        reply = answer_request(loaded, Request(question["from"], question["to"], route=route))
    except QueryError as refusal:
        return f"{refusal.message}\n"
    if route == "strongest":
        reply = replace(reply, direct=Direct(), notable=True)
    console = Console(file=StringIO(), width=10_000, highlight=False, markup=False, emoji=False)
    for line in draw_reply(reply, unfold=route == "strongest"):
        console.print(line)
    return re.sub(
        r"(?m)^(Story|Strongest chain by similarity):", "Chain:", re.sub(TELLING, "", console.file.getvalue())
    )


def score(labels):
    accepted = {
        int(line.split()[0]) for line in labels.read_text().splitlines() if line.split()[1:2] == ["accept"]
    }
    asked, taken = Counter(), Counter()
    for number, (question, route) in items():
        for kind in (question["shared_post"], "all"):
            asked[kind, route] += 1
            taken[kind, route] += number in accepted
    titles = {"yes": "Pairs with a shared post", "no": "Pairs without", "all": "All"}
    rows = [
        [title, *(f"{taken[kind, route]} of {asked[kind, route]}" for route in ROUTES)]
        for kind, title in titles.items()
    ]
    print_table(["Accepted", *(f"`{route}`" for route in ROUTES)], rows)


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--labels", type=Path)
    arguments = parser.parse_args()
    if arguments.labels:
        score(arguments.labels)
        return
    tellers = {corpus: teller_of(arguments.data, corpus) for corpus in STORIES}
    for number, (question, route) in items():
        print(
            f"===== {number}. [{question['corpus']}] How is {question['from']} connected to {question['to']}?"
        )
        print(answer(tellers[question["corpus"]], question, route))


if __name__ == "__main__":
    main()

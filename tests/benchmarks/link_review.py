"""Writes a blind sheet of answers about hidden links for a reviewer to label, or scores the labels.

    --sheet FOLDER --released CHECKOUT    writes sheet.txt, and key.json, which the reviewer must not see
    --sheet FOLDER --verdicts FILE        scores lines like `17 B yes`

Each link is answered by the default route, by `strongest`, and by the default route of the release that is
checked out at CHECKOUT. All read the same posts, and all are drawn by today's terminal.
"""

import json
import os
import re
import subprocess
import sys
from collections import Counter
from functools import partial
from io import StringIO
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import msgspec
from msgspec.structs import replace
from rich.console import Console

from storyline.exports.phrases import format_credit
from storyline.exports.terminal import draw_reply
from storyline.messages.stories import NOTABLE, Direct, Reply, Request
from storyline.messages.wording import printable
from storyline.posts.times import to_datetime
from storyline.stories.answer import answer_request
from tests.benchmarks.corpora import parser_for, print_table, teller_of
from tests.benchmarks.links import CORPORA, SEED, draw_hidden, fit_on_others, without
from training.link_model import draw_examples

LINKS, DELETED_SHOWN = 20, 5  # a corpus; a link
SPENT = 40  # links of each corpus that a review has seen, and that have since shaped the answers
METHODS = ("default", "strongest", "released")
NO_CONNECTION = "No notable connection."
INSTRUCTIONS = """\
Each item has two entities, and some of the posts that named them together. Those posts were deleted, and
three methods were then asked how the two are connected. For each answer, decide whether it shows the real
reason: would a reader of that answer alone learn the event, subject or relationship in the deleted posts?
One right chain among several is enough. A shared celebrity or a vague subject is not, nor is "no connection".
Write a line for each answer, like `17 B yes` or `17 C no`.
"""
_TELLING = re.compile(r"(?m)^.*(of random pairs|no more than chance).*\n")
_HEADING = re.compile(r"(?m)^(Story|Reason|Strongest chain by similarity)[^:\n]*:")


def draw_answer(reply, *, abstains=True):
    """Returns a reply as `tell` prints it, less its header, its direct posts and what names its method."""
    stories = [each for each in reply.stories if not abstains or (each.chance <= NOTABLE and each.hops[1:])]
    stories = [each for each in stories if each.route == stories[0].route]
    if not stories:
        return NO_CONNECTION
    summary = reply.summary if abstains and not reply.direct.count else None
    shown = replace(reply, stories=stories, direct=Direct(), notable=True, warnings=[], summary=summary)
    console = Console(file=StringIO(), width=10_000, highlight=False, markup=False, emoji=False)
    console.print(*draw_reply(shown, unfold=True, hint=False), sep="\n")
    return _HEADING.sub("Chain:", _TELLING.sub("", console.file.getvalue().partition("\n\n")[2])).strip()


def ask_released(checkout, reader, hidden, links):
    """Runs the release on the posts that remain, and returns its reply about each link."""
    environment = os.environ | {"PYTHONPATH": f"{checkout}/streams{os.pathsep}{checkout}/services"}
    with TemporaryDirectory() as scratch:

        def run(command, *arguments, lines=()):
            line = [
                sys.executable,
                "-m",
                "storyline_services",
                command,
                "--data",
                f"{scratch}/data",
                *arguments,
            ]
            given = "".join(json.dumps(each) + "\n" for each in lines).encode()
            return subprocess.run(
                line, input=given, env=environment, cwd=scratch, stdout=subprocess.PIPE, check=True
            )

        def tell(requests):
            answers = run("tell", "--batch", "-", lines=requests).stdout.splitlines()
            return [msgspec.json.decode(each, type=Reply) for each in answers]

        with Path(scratch, "posts.jsonl").open("wb") as file:
            file.writelines(as_line(reader.observation(post)) for post in hidden.kept.tolist())
        run("run", "--until-idle", "posts.jsonl")
        entities = {end: reader.entity(end) for link in links for end in link}
        labels = [
            (end, label)
            for end, each in entities.items()
            for label in filter(None, [each.name, each.handle and f"@{each.handle}", *each.aliases[:3]])
        ]
        found = {end: [] for end in entities}
        for (end, _), reply in zip(
            labels, tell([{"from": label, "max_hops": 1} for _, label in labels]), strict=True
        ):
            found[end] += [(True, each.posts, each.id) for each in reply.ends]
            found[end] += [(False, each.posts, each.id) for each in reply.suggestions[:1]]
        ids = {end: max(each)[2] if each else entities[end].name for end, each in found.items()}
        return tell([{"from": ids[start], "to": ids[end], "indirect": True} for start, end in links])


def as_line(observation):
    post = observation.post
    fields = {
        name: getattr(post, name) for name in ("author", "text", "lang", "hashtags", "mentions", "links")
    }
    fields |= {"id": observation.key, "time": post.time_ms and to_datetime(post.time_ms), "repost": False}
    fields["profiles"] = [{"handle": each.handle, "name": each.name} for each in post.profiles if each.name]
    return msgspec.json.encode({name: value for name, value in fields.items() if value is not None}) + b"\n"


def list_items(loaded, weights, released):
    """Yields each link's question with its deleted posts, and its answers by method."""
    reader, hidden = loaded.whole, next(draw_hidden(loaded))
    rest, links = without(loaded, hidden.kept, weights), hidden.links[SPENT:][:LINKS]
    for link, deleted, old in zip(
        links, hidden.deleted[SPENT:], released(reader, hidden, links), strict=False
    ):
        start, end = map(reader.entity, link)
        quotes = map(reader.quote, reader.best(deleted, *link, DELETED_SHOWN))
        question = f"{start.name} and {end.name}\n\nDeleted posts ({len(deleted)} in all):\n" + "\n".join(
            f"  “{printable(quote.text)}” {format_credit(quote, with_id=False)}" for quote in quotes
        )
        default = answer_request(rest, Request(start.id, end.id))
        strongest = answer_request(rest, Request(start.id, end.id, route="strongest", indirect=True))
        answers = (draw_answer(default), draw_answer(strongest, abstains=False), draw_answer(old))
        yield question, dict(zip(METHODS, answers, strict=True))


def write_sheet(folder, items):
    """Shuffles the items, each a corpus's name, a question and its answers, and the answers of each."""
    random, pages, key = Random(SEED), [INSTRUCTIONS], {}
    for number, (corpus, question, answers) in enumerate(random.sample(items, len(items)), 1):
        pages.append(f"===== {number}. {question}\n")
        for letter, method in zip("ABC", random.sample(METHODS, len(METHODS)), strict=True):
            pages.append(f"--- {number} {letter}\n{answers[method]}\n")
            key[f"{number} {letter}"] = [corpus, method, answers[method] != NO_CONNECTION]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "sheet.txt").write_text("\n".join(pages), encoding="utf-8")
    (folder / "key.json").write_text(json.dumps(key), encoding="utf-8")


def score_verdicts(key, lines):
    verdicts = {
        " ".join(words[:2]): words[2] for words in map(str.split, lines) if words[2:3] in (["yes"], ["no"])
    }
    asked, right = Counter(), Counter()
    for item, (corpus, method, answered) in key.items():
        if answered and item not in verdicts:
            raise SystemExit(f"There is no verdict on {item}.")
        for group in (corpus, "All"):
            asked[group, method] += 1
            right[group, method] += answered and verdicts[item] == "yes"
    groups = sorted({group for group, _ in asked}, key=lambda each: (each == "All", each))
    rows = [
        [group, *(f"{right[group, each]} of {asked[group, each]}" for each in METHODS)] for group in groups
    ]
    print_table(["Shows the real reason", *METHODS], rows)


def main():
    parser = parser_for(__doc__, CORPORA)
    parser.add_argument("--sheet", type=Path, required=True)
    choice = parser.add_mutually_exclusive_group(required=True)
    choice.add_argument("--released", type=Path)
    choice.add_argument("--verdicts", type=Path)
    arguments = parser.parse_args()
    if arguments.verdicts:
        key = json.loads((arguments.sheet / "key.json").read_text(encoding="utf-8"))
        score_verdicts(key, arguments.verdicts.read_text(encoding="utf-8").splitlines())
        return
    corpora = {name: teller_of(arguments.data, name) for name in arguments.corpora}
    weights = fit_on_others({name: draw_examples(loaded.whole) for name, loaded in corpora.items()})
    released = partial(ask_released, arguments.released.resolve())
    items = [
        (name, *item)
        for name, loaded in corpora.items()
        for item in list_items(loaded, weights[name], released)
    ]
    write_sheet(arguments.sheet, items)


if __name__ == "__main__":
    main()

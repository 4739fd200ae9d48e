"""A trace against a script that reads the files itself, and the time of a trace beside that of a story."""

import csv
import gzip
import re
import time
from datetime import UTC, datetime
from statistics import median

import numpy as np

from storyline.messages.stories import Request
from storyline.messages.trace import TraceQuery
from storyline.queries.trace import trace_posts
from storyline.stories.answer import answer_request
from storyline.topics.tokeniser import spell_words
from tests.benchmarks import corpora

HEADLINES = {"2017-08-07": "EXPOSED Working for Soros", "2017-08-09": "Roger Stone Claims PROOF"}
HAS_BOTH = re.compile(r"(?is)(?=.*(?<![\w@])mcmaster\b)(?=.*(?<![\w@])soros\b)").match
REPOST = re.compile(r"RT @?(\w+): ")


def uncut(text):
    """Retweets of one post that were cut short each end in a link of their own."""
    return text.partition("…")[0] if REPOST.match(text) else text


def scripted(data):
    """Figures from the CSV files alone. A marked retweet stands for its original, which counts once."""
    rows = []
    for path in corpora.files_of(data, "ira"):
        with gzip.open(path, "rt", newline="") as file:
            rows += [row for row in csv.DictReader(file) if HAS_BOTH(row["content"])]
    rows = sorted(
        {
            (row["publish_date"], row["author_id"].lower(), uncut(row["content"]), row["post_type"])
            for row in rows
        }
    )
    posts, reposts, accounts = set(), 0, set()
    for when, author, text, kind in rows:
        marked = REPOST.match(text)
        posts.add((marked[1].lower(), text[marked.end() :]) if marked else (author, text, when))
        reposts += bool(marked) or kind == "R"
        accounts |= {author, marked[1].lower()} if marked else {author}
    figures = [len(posts), reposts, len(accounts), f"@{rows[0][1]}, {rows[0][0]}"]
    for day, words in HEADLINES.items():
        wave = [
            row for row in rows if row[0].startswith(day) and words in row[2] and not REPOST.search(row[2])
        ]
        first, last = (datetime.fromisoformat(wave[at][0]).replace(tzinfo=UTC) for at in (0, -1))
        figures.append(format_burst(len({row[1] for row in wave}), first, last))
    return figures


def traced(snapshot):
    trace = trace_posts(snapshot, TraceQuery("McMaster Soros"))
    first = f"@{trace.first.author}, {trace.first.time:%Y-%m-%d %H:%M:%S}"
    bursts = [format_burst(each.accounts, each.first, each.last) for each in trace.bursts]
    return [trace.count, trace.reposts, trace.author_count, first, *bursts]


def format_burst(accounts, first, last):
    return f"{accounts} accounts in {(last - first).seconds // 60} minutes from {first:%d %b %H:%M}"


def milliseconds(work, *arguments):
    started = time.thread_time()
    work(*arguments)
    return 1000 * (time.thread_time() - started)


def timings(snapshot):
    """Words of about 10,000 posts, and pairs of the 200 most mentioned entities, each asked twice."""
    whole, random = snapshot.whole, np.random.default_rng(0)
    table, index = whole.view.table, whole.view.index
    words = np.argsort(np.abs(index.by_word.lengths - 10_000))[:31].tolist()
    texts = (whole.observation(int(index.by_word.row(word)[0])).post.text for word in words)
    queries = [
        TraceQuery(spell_words(text)[int(table.word_hashes[word])])
        for word, text in zip(words, texts, strict=True)
    ]
    pairs = corpora.random_pairs(random, np.argsort(-index.by_entity.lengths)[:200], 110)
    requests = [Request(*(whole.entity(each).id for each in pair)) for pair in pairs]
    trace_posts(snapshot, queries.pop())  # these load the compiled code
    for _ in range(10):
        answer_request(snapshot, requests.pop())
    for asked in ("First time", "Again"):
        story = median(milliseconds(answer_request, snapshot, each) for each in requests)
        trace = median(milliseconds(trace_posts, snapshot, each) for each in queries)
        yield asked, f"{story:.2f}", f"{trace:.2f}", f"{trace / story:.1f}×"


if __name__ == "__main__":
    data = corpora.parser_for(__doc__, ["ira"]).parse_args().data
    snapshot = corpora.teller_of(data, "ira")
    corpora.print_table(["Asked", "Default story, CPU ms", "Trace, CPU ms", "Ratio"], list(timings(snapshot)))
    labels = ["Posts", "Reposts", "Accounts", "First", "First burst", "Second burst"]
    corpora.print_table(
        ["", "`trace`", "The script"], zip(labels, traced(snapshot), scripted(data), strict=True)
    )

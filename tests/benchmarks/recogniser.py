"""The recogniser's accuracy on the test splits, and its speed.

python -m tests.benchmarks.recogniser [../shared/data] [--recogniser accurate] [--peer xx_ent_wiki_sm]
"""

import argparse
import gzip
import html
import json
import statistics
import time
from pathlib import Path

from storyline.resources.recognisers import load_recogniser
from training import corpora

PEER_KINDS = {"PER": corpora.PERSON, "ORG": corpora.ORGANISATION}


def peer_spans(model):
    import spacy

    pipeline = spacy.load(model)
    return lambda texts: [
        (number, name.start_char, name.end_char, PEER_KINDS[name.label_])
        for number, document in enumerate(pipeline.pipe(texts))
        for name in document.ents
        if name.label_ in PEER_KINDS
    ]


def recased(examples, case):
    return [example._replace(text=case(example.text)) for example in examples if example.text.isascii()]


def rate(find, texts, batch):
    seconds = []
    for _ in range(3):
        start = time.process_time()
        for first in range(0, len(texts), batch):
            find(texts[first : first + batch])
        seconds.append(time.process_time() - start)
    return len(texts) / statistics.median(seconds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared/data"))
    parser.add_argument("--peer", help="name or folder of a spaCy pipeline to run beside it")
    parser.add_argument("--recogniser", default="small")
    parser.add_argument("--timed", type=int, help="how many tweets to time, if not all")
    options = parser.parse_args()
    recogniser = load_recogniser(options.recogniser)
    peer = peer_spans(options.peer) if options.peer else None

    tests = corpora.labelled(options.data, "test")
    for label, case in (("ASCII only", str), ("ALL CAPS", str.upper), ("Title Case", corpora.title_case)):
        tests[f"Tweebank, {label}"] = recased(tests["Tweebank"], case)
    print(
        "| Test set | Texts | Precision | Recall | F1 | F1 without hashtags | Peer's F1 |\n"
        + "|---" * 7
        + "|"
    )
    for name, examples in tests.items():
        texts = [example.text for example in examples]
        found = recogniser.spans(texts).tolist()
        figures = [*corpora.score(examples, found), corpora.score(examples, found, hashtags=False).f1]
        figures += [corpora.score(examples, peer(texts)).f1] if peer else []
        print(f"| {name} | {len(texts):,} | " + " | ".join(f"{figure:.1f}" for figure in figures) + " |")

    with gzip.open(next((options.data / "tweets" / "uk2015").glob("*.gz")), "rt", encoding="utf-8") as lines:
        tweets = sorted({html.unescape(json.loads(line)["text"]) for line in lines})
    tweets = tweets[:: len(tweets) // (options.timed or len(tweets)) or 1]
    print(f"\nTweets per CPU-second (median of 3), on {len(tweets):,} distinct tweets:")
    for batch in (1, 100, 5000):
        print(f"  batches of {batch:,}: {rate(recogniser.find, tweets, batch):,.0f}")
    if peer:
        print(f"  peer, batches of 5,000: {rate(peer, tweets, 5000):,.0f}")


if __name__ == "__main__":
    main()

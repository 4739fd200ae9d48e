"""Posts with every shape of story, and with text that tries to be something else."""

from functools import cache
from itertools import pairwise

from tests.memory import InMemoryPipeline

MARKUP = '<script>alert(1)</script><img src="x" onerror=alert(1)>&]]><!--'
HOSTILE = f"Eve {MARKUP}"
LONG = "The Royal Society for the Prevention of Cruelty to Very Long Names " + "W" * 60
CHAIN = [f"{name} Link" for name in "Al Bo Cy Di Ed Flo Gus Hal Ida Jo Kit Lou Max Ned".split()] + [LONG]  # noqa: SIM905
FORMULAS = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", " \n=1"]
TWEET = "593891099434983425"


def post(key, text, *names, **fields):
    return {"id": key, "time": "2031-06-01T10:00:00Z", "text": text, "names": names, **fields}


POSTS = [
    *(
        post(f"c{hop}-{n}", f"{left} met {right} in room {n}", left, right)
        for hop, (left, right) in enumerate(pairwise(CHAIN), 1)
        for n in range(1 if hop == 9 else 3)
    ),
    post(
        TWEET,
        f"Zoë Plain \x01\x0b\uffff\u202e quoted {HOSTILE} 🙂",
        "Zoë Plain",
        HOSTILE,
        author="zoe",
        platform="twitter",
    ),
    post("javascript:alert(1)", "See javascript:alert(1) $5 or $6", "Zoë Plain", HOSTILE, author='"><b>'),
    post("h1", "Una Tagg went skating #icefair", "Una Tagg"),
    post("h2", "Duo Tagg sold chestnuts #icefair", "Duo Tagg"),
    *(post(f"f{n}", f"{text} is sum {n}", f"=Sum({n})", "Cal Cell") for n, text in enumerate(FORMULAS)),
]


@cache
def memory():
    return InMemoryPipeline(POSTS)


@cache
def loaded():
    return memory().loaded(weights="default")

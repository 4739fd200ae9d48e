"""The demo's posts: a year of chatter in Port Alder, a town that doesn't exist, about people who don't."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import product
from random import Random

START, END = "Helena Marsh", "Corvane Holdings"

_YEAR = datetime(2031, 1, 1, tzinfo=UTC)
_FIRST_NAMES = """Alice Andrew Anna Ben Carla Colin Daniel Diana Edward Emma Fiona George Hannah
    Ian James Julia Karen Laura Lucy Martin Michael Nadia Oliver
    Paul Peter Rachel Robert Sarah Simon Thomas""".split()  # noqa: SIM905
_STEMS = "Ash Bram Cald Dun Els Farn Gars Hask Kel Lind Mor Nor Pel Quen Rad Sel Thorn Wex".split()  # noqa: SIM905
_ENDINGS = "berry combe dell erby ford holt ington low mere shaw stead wick worth".split()  # noqa: SIM905
_PASTIMES = {
    "rowing": ("regatta", "boathouse repairs", "river race", "junior crews", "winter training"),
    "theatre": ("opening night", "auditions", "costume fund", "summer play", "new stage lights"),
    "allotments": ("seed swap", "pumpkin show", "waiting list", "compost scheme", "water rota"),
    "library": ("reading week", "poetry prize", "late opening", "book sale", "local archive"),
    "cycling": ("hill climb", "bike lanes", "charity ride", "repair cafe", "night tour"),
    "choir": ("spring concert", "carol service", "organ appeal", "open rehearsal", "festival entry"),
    "market": ("food stalls", "craft fair", "cheese awards", "stall rents", "fish auction"),
    "school": ("science fair", "sports day", "exam results", "playground plans", "chess final"),
}
_SENTENCES = (  # short, or their stock words would make the topics
    "{a} thanked {b} for the {subject}.",
    "{a} and {b} discuss the {subject}.",
    "{a} praised {b} for the {subject}.",
    "{a} replaces {b} at the {subject}.",
    "Photos of {a} with {b} at the {subject}.",
    "{a} disagrees with {b} about the {subject}.",
    "Congratulations to {a} on the {subject}!",
    "{a} volunteers for the {subject}.",
    "Interview with {a} about the {subject}.",
)
# By day of the year. No post names both the mayor and the firm.
_PLOT = (
    (20, "alder_gazette", "Mayor Helena Marsh says the harbour tunnel tender will be fair and open. #tunnel"),
    (
        64,
        "alder_gazette",
        "Helena Marsh has picked her old friend Victor Alden to judge the harbour tunnel bids.",
    ),
    (65, "quayside_news", "Helena Marsh defends hiring Victor Alden: nobody knows the tender rules better."),
    (
        71,
        "ledger_leaks",
        "Leaked invoices show Corvane Holdings paid Victor Alden for advice on harbour tunnel bids.",
    ),
    (73, "quayside_news", "Victor Alden declines to say why Corvane Holdings lent him a villa last summer."),
    (
        90,
        "alder_gazette",
        "The harbour tunnel contract goes to Corvane Holdings, the costliest bidder. #tunnel",
    ),
    (120, "alder_business", "Shares in Corvane Holdings rose again after record profits."),
    (150, "alder_business", "A spokesman for Corvane Holdings said that digging starts in the autumn."),
    (210, "quayside_news", "Residents complain about lorries from Corvane Holdings at night."),
    (240, "alder_business", "Analysts at the bank expect Corvane Holdings to raise its dividend."),
    (180, "alder_business", "Corvane Holdings has hired two hundred workers for its new depot."),
)
# A ring: on each of these days, nearly all of its accounts post a text within a minute or two.
_RING = ("harbour_hannah", "alder_dad_71", "quay_watcher", "real_tom_alder", "jobs4alder", "tunnel_yes")
_RING_TEXTS = (
    (72, "Nobody believes the so-called invoices that Irene Maddox waves at Corvane Holdings"),
    (75, "Ask yourself why Irene Maddox wants to drive Corvane Holdings and its jobs out of town"),
    (82, "My neighbours all agree that Irene Maddox owes Corvane Holdings an apology"),
    (91, "The best bid won, whatever Irene Maddox says about Corvane Holdings"),
    (104, "Still waiting for Irene Maddox to show a shred of proof against Corvane Holdings"),
    (131, "Time for Irene Maddox to resign and let Corvane Holdings get on with the digging"),
)
_RING_OPENINGS = ("", "", "", "So true: ", "Wow. ")
_RING_TAGS = ("", " #jobs", " #BuildIt", " #jobs #BuildIt", " #enough")


def sample_posts(*, seed: int = 7, count: int = 4000) -> Iterator[bytes]:
    """Yields the demo's posts as our own JSON, with no `names`: the recogniser has to find them."""
    random = Random(seed)
    surnames = [stem + ending for stem, ending in product(_STEMS, _ENDINGS)]
    people = random.sample([" ".join(name) for name in product(_FIRST_NAMES, surnames)], 600)
    clubs = [(random.choice(list(_PASTIMES)), people[at : at + 7]) for at in range(0, len(people) - 7, 6)]
    posts: list[tuple[float, str, str]] = list(_PLOT)
    for number in range(count - len(posts)):
        pastime, members = random.choice(clubs)
        a, b = random.sample(members, 2)
        text = random.choice(_SENTENCES).format(
            a=START if number % 500 == 0 else a, b=b, subject=random.choice(_PASTIMES[pastime])
        )
        tag = f" #{pastime}" if random.random() < 0.3 else ""
        posts.append((random.uniform(0, 364), f"{pastime}_fan{random.randrange(40)}", text + tag))
    for number, (day, author, text) in enumerate([*sorted(posts), *_ring_posts(random)], 1):
        time = (_YEAR + timedelta(days=day, hours=9)).isoformat(timespec="seconds")
        yield json.dumps(
            {"id": f"demo-{number}", "time": time, "author": author, "text": text, "lang": "en"}
        ).encode()


def _ring_posts(random: Random) -> Iterator[tuple[float, str, str]]:
    for day, text in _RING_TEXTS:
        start = day + random.uniform(0, 0.5)
        for author in random.sample(_RING, random.randint(len(_RING) - 1, len(_RING))):
            varied = f"{random.choice(_RING_OPENINGS)}{text}.{random.choice(_RING_TAGS)}"
            yield start + random.uniform(0, 0.001), author, varied

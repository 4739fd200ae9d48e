"""Rings of accounts planted among posts, and how well a search finds the rings."""

from msgspec.structs import replace

from storyline.posts.records import Post
from tests.planted_copies import plain_words, vary


def acted(post):
    """Who made a post or repost, and when."""
    return (post.reposted_by, post.repost_ms) if post.repost else (post.author, post.time_ms)


def plant_ring(random, posts, name, *, size, rounds, spread_s, turnout=0.8, own_posts=5, kind="text"):
    """Returns a ring's handles and posts.

    In each round, each account takes part with the probability `turnout`, within `spread_s` seconds. It posts
    a varied copy of a new text, or a link under words of its own, or reposts one of `posts`. At random times,
    each also writes up to `own_posts` posts.
    """
    times = sorted(time for post in posts if (time := acted(post)[1]))
    since, until = times[len(times) // 50], times[-1]
    words = [word for post in random.sample(posts, 200) for word in plain_words(post.text) if word.isalpha()]
    accounts, planted = [f"{name}_{number}" for number in range(size)], []

    def write(account, time, text, links=()):
        planted.append(Post(text, f"{name}-{len(planted)}", time, account, names=(), links=links))

    def compose():
        return " ".join(random.choices(words, k=random.randrange(10, 20)))

    for turn in range(rounds):
        start, text = random.randrange(since, until), compose()
        earlier = (post for post in random.sample(posts, 200) if post.id and (post.time_ms or start) < start)
        original = next(earlier, None)
        for account in (each for each in accounts if random.random() < turnout):
            time = start + random.randrange(spread_s) * 1000
            if kind == "repost" and original:
                by = {"reposted_by": account, "repost_id": f"{name}-{len(planted)}", "repost_ms": time}
                planted.append(replace(original, repost=True, profiles=(), **by))
            elif kind == "link":
                write(account, time, compose(), (f"https://example.org/{name}/{turn}",))
            else:
                write(account, time, vary(random, text, words, random.randrange(2)))
    for account in accounts:
        for _ in range(random.randint(0, own_posts)):
            write(account, random.randrange(since, until), compose())
    return accounts, planted


def count_found(rings, groups):
    """Returns how many accounts are in their ring's best group, and the size of those groups."""
    best = [max(groups, key=lambda group: len(set(ring) & set(group)), default=()) for ring in rings]
    right = [len(set(ring) & set(group)) for ring, group in zip(rings, best, strict=True)]
    return sum(right), sum(len(group) for group, found in zip(best, right, strict=True) if found)

"""When two records are the same post, and which copy of it to keep."""

from xxhash import xxh3_128_hexdigest

from storyline.posts.records import Post

# `RT @name: ` and a closing `… link` leave at least this much of a 140-character tweet.
_SURVIVING_CHARS = 90

_TWITTER_LAUNCH_S = 1_142_899_200
_EDIT_BITS, _LENGTH_BITS, _TIME_BITS = 31, 12, 20
_TIME_STEP_S = 900  # 2**20 quarters of an hour reach 2036


def post_key(post: Post) -> str:
    """The post's id or, without one, `~` and a hash of what identifies it.

    A retweet's time is not the original's, so it is left out. One that names its author does so in a
    prefix that may have pushed the end off the text, so only the start of that text counts.
    """
    if post.id is not None:
        return post.id
    if post.repost:
        text = " ".join(post.text.replace("@", "").split()).casefold()
        identity = f"{post.author or ''}\0repost\0{text[:_SURVIVING_CHARS] if post.author else text}"
    else:
        identity = f"{post.author or ''}\0{post.time_ms}\0{post.text}"
    if post.names is not None:
        identity = "\0".join((identity, *post.names))
    return "~" + xxh3_128_hexdigest(identity.encode())


def copy_rank(post: Post) -> int:
    """Orders copies of one post: the later edit, then the longer text, then the earlier time.

    Edits are told apart to the second, lengths up to 4,095 characters and times to a quarter of an hour.
    """
    edit = _clamp(post.edited_ms // 1000 - _TWITTER_LAUNCH_S, _EDIT_BITS)
    length = _clamp(len(post.text), _LENGTH_BITS)
    earliness = 0
    if post.time_ms is not None:
        step = (post.time_ms // 1000 - _TWITTER_LAUNCH_S) // _TIME_STEP_S
        earliness = _clamp((1 << _TIME_BITS) - 1 - step, _TIME_BITS)
    return (edit << _LENGTH_BITS | length) << _TIME_BITS | earliness


def _clamp(value: int, bits: int) -> int:
    return 0 if value < 0 else value if value >> bits == 0 else (1 << bits) - 1

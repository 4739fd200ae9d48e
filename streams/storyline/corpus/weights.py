"""Parses the `weights` setting: how much each kind of feature counts in W."""

from storyline.counts.features import KINDS

COPY = len(KINDS)  # where the weight of a further copy stands, after those of the kinds
_PROFILE, _INFERRED = "profile_place", "inferred_place"
_DEFAULT = {"hashtag": 0.25, "repost": 0.5, "follower": 0.25, "place": 0.25, _PROFILE: 0.0, _INFERRED: 0.5}
_PRESETS = {
    "default": _DEFAULT | {"copy": 0.0},
    "paper": {"repost": 0.0, _INFERRED: 0.0},
}  # any other weight is 1
_WEIGHT_RANGE = (1e-6, 1e6)


def parse_weights(text: str) -> tuple[float, ...]:
    """The paper's α for each `FeatureKind`, and then what each copy of a post after the first adds.

    `text` is a preset, changes such as `hashtag=0.5,link=2`, or both.
    """
    weights = _read_weights(text)
    return tuple(weights[kind] for kind in (*KINDS, "copy"))


def profile_weight(text: str) -> float:
    """Reads from the `weights` setting what a place from a profile counts for, a geotag being 1."""
    return _read_weights(text)[_PROFILE]


def inferred_weight(text: str) -> float:
    """Reads from the `weights` setting what all posts inferred to one cell and day count for."""
    return _read_weights(text)[_INFERRED]


def _read_weights(text: str) -> dict[str, float]:
    parts = [part.strip() for part in text.split(",")]
    preset = parts.pop(0) if parts[0] in _PRESETS else "default"
    weights = dict.fromkeys([*KINDS, _PROFILE, _INFERRED, "copy"], 1.0) | _PRESETS[preset]
    for part in parts:
        kind, _, number = (each.strip() for each in part.partition("="))
        try:
            weight = float(number) if kind in weights else -1
        except ValueError:
            weight = -1
        if weight != 0 and not _WEIGHT_RANGE[0] <= weight <= _WEIGHT_RANGE[1]:
            raise ValueError(
                f"weights must be 'default', 'paper' or like 'hashtag=0.5,link=2', with kinds among "
                f"{', '.join(weights)} and weights of 0 or from 1e-6 to 1e6; got {part!r}"
            )
        weights[kind] = weight
    return weights

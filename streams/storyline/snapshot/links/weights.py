"""The weight of each signal of the link model. training/link_model.py writes this file."""

WEIGHTS = {
    "words": 1.427,
    "timely_words": 0.503,
    "companions": 0.494,
    "companions_lift": 0.446,
    "authors": 0.371,
    "second_companions": 0.353,
    "meaning": 4.305,
    "ordinary_words": -0.463,
    "ordinary_companions": -0.648,
}

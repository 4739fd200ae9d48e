"""The weight of each signal of the link model. training/link_model.py writes this file."""

WEIGHTS = {
    "words": 1.474,
    "timely_words": 0.503,
    "companions": 0.429,
    "companions_lift": 0.524,
    "authors": 0.397,
    "second_companions": 0.329,
    "meaning": 4.326,
    "ordinary_words": -0.401,
    "ordinary_companions": -0.711,
}

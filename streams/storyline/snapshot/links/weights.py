"""The weight of each signal of the link model. training/link_model.py writes this file."""

WEIGHTS = {
    "words": 1.335,
    "timely_words": 0.493,
    "companions": 0.433,
    "companions_lift": 0.463,
    "authors": 0.337,
    "second_companions": 0.434,
    "meaning": 3.609,
    "ordinary_words": -0.457,
    "ordinary_companions": -0.655,
}

"""The weight of each signal of the link model. training/link_model.py writes this file."""

WEIGHTS = {
    "words": 1.577,
    "words_lift": -0.099,
    "timely_words": 0.103,
    "timely_words_lift": 0.447,
    "companions": 0.712,
    "companions_lift": 0.456,
    "authors": -0.247,
    "authors_lift": 0.182,
    "second_companions": 0.282,
    "meaning": 4.076,
    "fewer_posts": -0.115,
    "more_posts": 0.118,
    "ordinary_words": -0.972,
    "ordinary_companions": -0.517,
}

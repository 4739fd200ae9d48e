"""Posts on two subjects. Nia Holt reaches Orla Pike through Sam Reed in sport, and Una Wolfe in science."""

from random import Random

from tests.namesakes import SUBJECTS

START, END = "Nia Holt", "Orla Pike"
BRIDGES = {"sport": "Sam Reed", "science": "Una Wolfe"}
WORDS = {subject: words[:8] for subject, words in SUBJECTS.items()}
SIZES = {"sport": 40, "science": 30}
MONTHS = {"sport": "02", "science": "10"}


def two_subjects():
    return [
        {
            "id": f"{subject}{n}",
            "time": f"2031-{MONTHS[subject]}-{n % 20 + 1:02}T{n // 20:02}:00Z",
            "text": " ".join(Random(n).sample(WORDS[subject], 5)),
            "names": [bridge, (START, END)[n % 2]],
        }
        for subject, bridge in BRIDGES.items()
        for n in range(SIZES[subject])
    ]

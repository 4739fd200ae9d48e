"""Topics, senses and inferred places, through `storyline run`."""

import pytest

from tests.enriched import DOUBTFUL, POSTS
from tests.subjects import END, START
from tests.system import System, write_lines


@pytest.fixture(scope="module")
def system(tmp_path_factory):
    folder = tmp_path_factory.mktemp("refined")
    system = System(folder)
    system.command("run", write_lines(folder / "posts.jsonl", POSTS), "--until-idle", "--extractors", "1")
    return system


def test_stored_topics_are_listed_and_limit_stories_and_posts(system):
    summary, _, _, row, note, example = system.command("topics", "--entity", "Una Wolfe").stdout.splitlines()
    assert summary == "1 topic in 30 posts; 0 unassigned."
    assert note.strip() == f"1 Oct 2031 to 20 Oct 2031 · Una Wolfe, {START}, {END}"
    topic, _, word, *_ = row.replace(",", "").split()
    assert word in example
    told = system.command("tell", START, END, "--topic", topic, "--route", "strongest").stdout
    assert f"{START} → Una Wolfe → {END}" in told and f"Topic {topic}: {word}" in told
    assert system.json("posts", "--entity", START, "--topic", topic)["count"] == 15


def test_names_are_split_and_places_inferred_only_when_asked(system):
    """It rebuilds the folder, and so comes last."""
    listed = system.command("entities", "--limit", "12").stdout
    assert "Robin Hale (" not in listed and "Robin Hale may cover namesakes" in listed
    assert "inference of places off" in system.command("locate", "@ann", code=1).stderr
    system.command("run", "--until-idle", "--auto-split", "--infer-places")
    listed = system.command("entities", "--limit", "12").stdout
    assert listed.count("Robin Hale (") == 2 and f"{DOUBTFUL} may cover namesakes" in listed
    place = system.json("locate", "@ann")["places"][0]
    assert (place["source"], place["city"]) == ("inferred", "York, United Kingdom")
    system.command("run", "--until-idle", "--no-senses", "--no-infer-places")
    listed = system.command("entities", "--limit", "12").stdout
    assert "Robin Hale\n" in listed and "namesakes" not in listed
    assert "inference of places off" in system.command("locate", "@ann", code=1).stderr

import pytest

from storyline.errors import StorylineError
from storyline.settings import load_settings


def test_a_flag_beats_a_variable_which_beats_the_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "storyline.toml").write_text('port = 1\nextractors = 1\nauthors = "all"')
    monkeypatch.setenv("STORYLINE_PORT", "2")
    monkeypatch.setenv("STORYLINE_EXTRACTORS", "2")
    settings = load_settings({"port": "3", "extractors": None})
    assert (settings.port, settings.extractors, settings.authors) == (3, 2, "all")


@pytest.mark.parametrize(
    ("text", "words"), [("prot = 1", "prot"), ("port = ", "storyline.toml"), ("port = -1", "port")]
)
def test_a_bad_file_names_its_fault(tmp_path, monkeypatch, text, words):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "storyline.toml").write_text(text)
    with pytest.raises(StorylineError, match=words):
        load_settings({})

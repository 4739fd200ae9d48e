import pytest

from storyline.errors import StorylineError
from storyline.local.export_files import graph_format, story_format, write_export


@pytest.mark.parametrize("failure", [KeyboardInterrupt, StorylineError])
def test_a_failure_leaves_the_old_file_and_nothing_else(tmp_path, failure):
    def chunks():
        yield b"half"
        raise failure

    (path := tmp_path / "graph.gexf").write_bytes(b"old")
    with pytest.raises(failure):
        write_export(path, chunks())
    assert [(each, each.read_bytes()) for each in tmp_path.iterdir()] == [(path, b"old")]


def test_a_link_is_followed_and_a_private_file_stays_private(tmp_path):
    (real := tmp_path / "real.csv").touch(0o600)
    (link := tmp_path / "link.csv").symlink_to(real)
    write_export(link, [b"a", b"b"])
    assert (link.is_symlink(), real.read_bytes(), real.stat().st_mode & 0o777) == (True, b"ab", 0o600)


@pytest.mark.parametrize("name", ["missing/story.csv", "folder.csv"])
def test_an_error_names_the_users_path(tmp_path, name):
    (tmp_path / "folder.csv").mkdir()
    with pytest.raises(StorylineError, match=f"Can't write .*{name}: "):
        write_export(tmp_path / name, [b"a"])
    assert [each.name for each in tmp_path.iterdir()] == ["folder.csv"]


def test_the_suffix_gives_the_format():
    assert (story_format("a.b/Story.HTML"), graph_format("graph.gexf")) == ("html", "gexf")
    with pytest.raises(StorylineError, match=r"must end in \.graphml or \.gexf"):
        graph_format("graph.html")

import pytest

from storyline.posts.records import Deletion, Follow, Notice, Post, Profile
from storyline.sources.files import NoPosts, UnreadableFile
from tests.sources.reading import read, read_lines, saved, zipped

LABELS = "# Labels\n" + '{"tweetid": "1", "stance": "for"}\n' * 50
UNSETTLED = "date,text\n1/5/2015,Fog\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (LABELS, "it holds no posts; line 2: .*found the keys tweetid, stance"),
        ('{"limit": {"track": 1}}\n\n', "only notices or blank lines"),
        ("[]", "only notices or blank lines"),
        ("\n\n", "it is empty"),
        (b"\x80\x04\0\0\x95", "it is binary"),
        (
            zipped({f"{n:03}.json": LABELS for n in range(150)}),
            "none of its 150 parts .* 000.json: it holds no",
        ),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_a_file_of_something_else_gets_one_message(tmp_path, content, message):
    with pytest.raises(NoPosts, match=message):
        read(saved(tmp_path, content))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            '{"text": "a", "time": "soon"}\n' * 2,
            r"no usable post \(2 rejected\); line 1: can't read the time",
        ),
        ('{"text": "cut', "line 1: not valid JSON"),
        ("text\nJosé\n".encode("cp1252"), "line 2: .*--encoding cp1252"),
        ("text\nJosé\n".encode("utf-16"), "--encoding utf-16"),
        (zipped({"a.json": LABELS, "b.csv": UNSETTLED}), "b.csv: line 2: .*--date-order"),
    ],
    ids=["time", "cut", "cp1252", "utf-16", "zip"],
)
def test_posts_with_a_fault_do_not_pass_for_something_else(tmp_path, content, message):
    with pytest.raises(UnreadableFile, match=message) as raised:
        read(saved(tmp_path, content))
    assert not isinstance(raised.value, NoPosts)


@pytest.mark.parametrize(
    ("line", "record"),
    [
        ('{"delete": "1"}', Deletion("1")),
        ('{"profile": {"handle": "ada"}}', Profile("ada")),
        ('{"follower": "ada", "followed": "bo"}', Follow("ada", "bo")),
    ],
)
def test_what_precedes_the_first_usable_record_is_kept_in_order(tmp_path, line, record):
    path = saved(tmp_path, '{"limit": {"track": 1}}\n\n' + line)
    assert read_lines(path) == [(1, Notice("limit")), (2, Notice("blank")), (3, record)]


def test_a_member_without_posts_is_one_rejection(tmp_path):
    rejection, post = read(saved(tmp_path, zipped({"labels.json": LABELS, "posts.csv": "text\nFog\n"})))
    assert (rejection.reason.startswith("labels.json: it holds no posts"), post) == (True, Post("Fog"))

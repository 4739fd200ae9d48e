import gzip
import json

import pandas as pd
import pytest

from storyline.exports.terminal import draw_reply
from storyline.messages.stories import Request
from storyline.messages.trace import TraceQuery
from storyline.posts.formats.corrections import cut_into_parts
from storyline.posts.formats.native import encode_record
from storyline.posts.parse import parse_record
from storyline.posts.records import Correction, RosterRow
from storyline.queries.registry import Questions
from storyline.sources.options import ReadOptions, UnreadableFile
from storyline.sources.rosters import read_roster
from tests.memory import InMemoryPipeline, ask

POSTS = [
    {"id": "1", "names": ["Otto Varga", "Globex"]},
    {"id": "2", "names": ["The Professor"], "mentions": ["ov", "al", "mayor"]},
    {"id": "3", "names": ["Ada Lund", "Globex"], "author": "id:7", "text": "Good news"},
    {"id": "4", "names": [], "author": "quiet"},
    {"profile": {"handle": "mayor", "id": 9, "name": "Someone Else", "attributes": {"party": "Red"}}},
]
OTTO = {
    "name": "Otto Varga",
    "aliases": ["The Professor"],
    "handles": ["ov"],
    "attributes": {"party": "Green"},
}
ROW = RosterRow("Otto Varga", ("The Professor", "Varga, O."), ("ov", "ov2"), (), (("party", "Green"),))
TABLE = {
    "name": ["Otto Varga"],
    "aliases": ["The Professor; Varga, O."],
    "twitter": ["@OV https://x.com/ov2"],
    "party": ["Green"],
}


def roster(*rows, name="council", **more):
    return {"roster": {"name": name, "rows": rows}, **more}


def load(*records):
    return InMemoryPipeline(POSTS, records).loaded()


def entity(loaded, text):
    return loaded.whole.describe(loaded.find_entity(text))


def test_a_row_is_one_entity_and_it_and_its_accounts_have_its_attributes():
    loaded = load(
        roster(OTTO, {"handles": ["quiet"], "attributes": {"party": "Blue"}}),
        {"merge": ["Otto Varga", "@al"]},
    )
    otto = entity(loaded, "The Professor")
    assert (otto.name, otto.posts, otto.attributes) == ("Otto Varga", 2, {"party": "Green"})
    parties = [
        loaded.data.accounts.find(each).attributes for each in ("ov", "al", "quiet", "mayor", "nobody")
    ]
    assert [each.get("party") for each in parties] == ["Green", "Green", "Blue", "Red", None]
    groups = Questions.trace.function(loaded, TraceQuery(by="party")).groups
    assert {each.value: each.posts for each in groups}["Blue"] == 1
    assert "Otto Varga has party: Green." in map(
        str, draw_reply(ask(loaded, "@ov", "Globex"), Request("@ov", "Globex"), unfold=False)
    )


def test_an_id_names_a_speaker_and_leaves_a_strangers_handle_alone():
    loaded = load(
        roster(
            {"name": "Ada Lund", "handles": ["al"], "ids": ["7"]}, OTTO | {"handles": ["mayor"], "ids": ["8"]}
        )
    )
    (quote,) = ask(loaded, "@al", "Globex").direct.posts
    assert (quote.author, quote.author_name) == ("al", "Ada Lund")
    assert entity(loaded, "Otto Varga").handle is None
    assert entity(loaded, "@mayor").attributes == {"party": "Red"}


def test_names_that_no_post_has_find_the_entity_and_replace_a_bare_surname():
    posts = [{"text": f"I met Senator Varga on day {n}, said Mr Varga"} for n in range(5)]
    loaded = InMemoryPipeline(posts, [roster(OTTO | {"aliases": ["Varga", "Old Otto"]})]).loaded()
    assert (entity(loaded, "Old Otto").name, entity(loaded, "Old Otto").posts) == ("Otto Varga", 5)


def test_what_two_rows_share_settles_neither():
    loaded = load(roster(OTTO, OTTO | {"handles": ["al"], "aliases": [], "attributes": {"party": "Blue"}}))
    assert len({loaded.find_entity(each) for each in ("Otto Varga", "@ov", "@al")}) == 3
    assert [entity(loaded, each).attributes.get("party") for each in ("Otto Varga", "@ov", "@al")] == [
        None,
        "Green",
        "Blue",
    ]


def test_two_rows_are_never_merged_or_offered_as_related():
    posts = [
        {"text": f"{name} met Tony Blair on day {n}", "author": f"a{n}"}
        for n in range(9)
        for name in ("Bill Varga", "William Varga")
    ]
    assert InMemoryPipeline(posts).loaded().entities_named("Bill Varga") == InMemoryPipeline(
        posts
    ).loaded().entities_named("William Varga")
    loaded = InMemoryPipeline(posts, [roster({"name": "Bill Varga"}, {"name": "William Varga"})]).loaded()
    assert [(end.posts, end.related) for end in ask(loaded, "Bill Varga").ends] == [(9, ())]


def test_a_roster_replaces_that_of_its_name_until_it_is_undone():
    first, second = (
        roster(OTTO, id="a"),
        roster({"name": "Otto Varga", "attributes": {"seat": "Alder"}}, id="b"),
    )
    loaded = load(first, second)
    assert (entity(loaded, "Otto Varga").attributes, entity(loaded, "Otto Varga").posts) == (
        {"seat": "Alder"},
        1,
    )
    assert [(each.state, each.rows) for each in loaded.data.corrections] == [("replaced", 1), ("standing", 1)]
    assert entity(load(first, second, {"undo": ["b"]}), "Otto Varga") == entity(load(first), "Otto Varga")
    second["roster"]["name"] = "seats"
    assert entity(load(first, second), "@ov").attributes == {"party": "Green", "seat": "Alder"}


@pytest.mark.parametrize("action", ["split", "separate"])
def test_a_correction_overrules_a_later_roster(action):
    loaded = load({action: ["@ov", "Otto Varga"]}, roster(OTTO))
    assert (
        loaded.find_entity("@ov") != loaded.find_entity("Otto Varga") == loaded.find_entity("The Professor")
    )


def test_a_long_roster_fits_small_messages_and_holds_once_all_have_come():
    rows = (*(RosterRow(f"Person Number{n}", attributes=(("note", "é" * 99),)) for n in range(300)), ROW)
    parts = cut_into_parts(Correction("roster", ("council",), id="a", rows=rows))
    records = list(map(encode_record, parts))
    assert len(parts) > 3 and max(map(len, records)) < 16_000
    assert [each for record in records for each in parse_record(record)] == parts
    partial, whole = load(*records[1:]), load(*records[::-1], records[1])
    assert [(each.state, each.rows) for each in partial.data.corrections] == [("incomplete", 0)]
    assert [(each.state, each.rows) for each in whole.data.corrections] == [("standing", 301)]
    assert [entity(each, "Otto Varga").posts for each in (partial, whole)] == [1, 2]


@pytest.mark.parametrize("form", ["csv", "csv.gz", "xlsx", "jsonl", "json", "frame", "dicts"])
def test_any_table_is_read(tmp_path, form):
    frame, path = pd.DataFrame(TABLE), tmp_path / f"council.{form}"
    records = frame.to_dict("records")
    write = {
        "csv": lambda: frame.to_csv(path, index=False, sep="\t"),
        "csv.gz": lambda: path.write_bytes(gzip.compress(frame.to_csv(index=False).encode())),
        "xlsx": lambda: frame.to_excel(path, index=False),
        "jsonl": lambda: path.write_text(json.dumps(records[0])),
        "json": lambda: path.write_text(json.dumps([records[0] | {"twitter": ["ov", "ov2"]}], indent=1)),
    }
    write.get(form, dict)()
    assert read_roster({"frame": frame, "dicts": records}.get(form, path), ReadOptions()) == (ROW,)


@pytest.mark.parametrize(
    ("text", "columns", "row"),
    [
        ("symbol,company\nGBX,Globex\n", {}, RosterRow("Globex", ("$GBX",))),
        ("name,aka\n,Ada Lund|Ada\n", {}, RosterRow("Ada Lund", ("Ada",))),
        ("first_name,last_name,user_id\nAda,Lund,7\n", {}, RosterRow("Ada Lund", ids=("7",))),
        ("who,text\nAda Lund,hi\n", {"name": "who"}, RosterRow("Ada Lund", attributes=(("text", "hi"),))),
    ],
)
def test_columns_are_found_by_their_headings(tmp_path, text, columns, row):
    (path := tmp_path / "r.csv").write_text(text)
    assert read_roster(path, ReadOptions(columns)) == (row,)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("who,party\nAda,Green\n", "--column name=NAME"),
        ("name,party\nAda,Green\n,Blue\n", "line 3: the row has no name"),
        (f"name,party\nAda,Green\n{'x' * 600},Blue\n", "line 3"),
        ("name,party\n", "no records"),
    ],
)
def test_a_table_with_a_bad_row_is_refused(tmp_path, text, words):
    (path := tmp_path / "r.csv").write_text(text)
    with pytest.raises(UnreadableFile, match=words):
        read_roster(path, ReadOptions())

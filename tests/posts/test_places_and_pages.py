import pytest

from storyline.posts.formats.native import encode_record
from storyline.posts.parse import parse_record
from storyline.posts.records import Correction, Page, Place
from storyline.sources.web.addresses import is_public
from storyline.sources.web.articles import article_text
from tests.posts import examples
from tests.posts.examples import TIME, TIME_MS, jetstream, parse, parse_one, v1

FOG = "https://example.org/fog"
CARD = {"title": "Fog", "description": "Bo Reed saw none"}
TEXT = "Fog\nBo Reed saw none"


def box(west, south, east, north):
    return {"coordinates": [[[west, south], [west, north], [east, north], [east, south]]]}


@pytest.mark.parametrize(
    ("record", "place"),
    [
        ({"text": "", "place": "Leeds"}, Place("Leeds")),
        ({"text": "", "place": {"name": "Leeds", "lat": 53.8, "lon": -1.5}}, Place("Leeds", 53.8, -1.5)),
        ({"text": "", "place": {"lat": 91, "lon": 0}}, None),
        (
            v1(place={"full_name": "Leeds", "bounding_box": box(-2, 53.5, -1, 54)}),
            Place("Leeds", 53.75, -1.5),
        ),
        (v1(place={"full_name": "Wales", "bounding_box": box(-5, 51, -3, 53)}), Place("Wales")),
        (v1(place={"full_name": "Leeds", "bounding_box": None}), Place("Leeds")),
        (v1("RT @bo: Fog", place={"full_name": "Leeds"}), None),
        (
            {
                "data": {"id": "1", "text": "Fog", "geo": {"place_id": "p"}},
                "includes": {
                    "places": [{"id": "p", "full_name": "Leeds", "geo": {"bbox": [-2, 53, -1, 54]}}]
                },
            },
            Place("Leeds", 53.5, -1.5),
        ),
    ],
)
def test_places(record, place):
    assert parse_one(record).place == place


@pytest.mark.parametrize(
    "record",
    [
        {
            "text": FOG,
            "cards": [{"link": f"{FOG}?utm_source=x", "text": TEXT}, {"link": "b.org", "text": "B"}],
        },
        v1(entities={"urls": [{"expanded_url": FOG, "unwound": CARD}]}),
        {"id": "1", "text": "Fog", "entities": {"urls": [{"expanded_url": FOG, **CARD}]}},
        examples.MASTODON
        | {"reblog": None, "content": f'<a href="{FOG}">a</a>', "card": {"url": "b.org", **CARD}},
        jetstream("app.bsky.feed.post", {"text": "Fog", "embed": {"external": {"uri": FOG, **CARD}}}),
    ],
)
def test_a_card_belongs_to_one_of_the_posts_links(record):
    assert parse(record)[0].cards == (Page(FOG, TEXT),)


def test_records_of_our_own_read_back_as_they_were():
    page = parse_one({"page": {"link": "Example.org/fog", "names": [" Bo Reed"], "time": TIME}})
    assert page == Page("http://example.org/fog", "", ("Bo Reed",), TIME_MS)
    correction = parse_one({"merge": ["A", "B"], "time": TIME})
    assert correction == Correction("merge", ("A", "B"), TIME_MS)
    post = parse_one({"text": FOG, "place": "Leeds", "cards": [{"link": FOG, "text": "Fog " * 900}]})
    for record in (page, correction, post):
        assert parse_record(encode_record(record)) == [record]


@pytest.mark.parametrize("record", [{"page": {"link": "nowhere"}}, {"merge": ["A"]}, {"hide": [" "]}])
def test_bad_records_of_our_own(record):
    assert parse_one(record).code == "bad_field"


def test_an_article_is_read_without_its_surroundings():
    markup = """<title>Fog</title><meta name="description" content="Café shut"><script>x = "<p>"</script>
    <nav><p>Menu</p></nav><p>Advert</p><article><h1>Fog</h1><p>Bo <b>Reed</b>\n saw none.</p></article>"""
    for data, charset in ((markup.encode(), None), (markup.encode("cp1252"), None), (markup.encode(), "?")):
        assert article_text(data, charset) == "Fog\nCafé shut\nBo Reed saw none."
    assert len(article_text(b"<p>" + b"word " * 9000)) == 20_000
    assert article_text(b"<div>" * 100_000 + b"<p>Deep") == article_text(b"") == ""
    assert article_text(b"<p>Ann Lee<br>Bo <a href=x>Lund</a>") == "Ann Lee Bo Lund"


def test_markup_that_would_blow_up_the_parser():
    unclosed = b"<p>" + b"".join(b"<b id=%d>" % n for n in range(9000)) + b"<p>x" * 9000
    crowded = b"<p " + b" ".join(b"a%d" % n for n in range(70_000)) + b">x"
    assert article_text(unclosed) == article_text(crowded) == "x"


@pytest.mark.parametrize(
    "address",
    """0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 127.255.0.9 169.254.1.1 172.16.0.1 172.31.255.255 192.0.0.9
    192.0.2.1 192.168.1.1 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 ::127.0.0.1 ::ffff:10.0.0.1
    64:ff9b::a00:1 2001::1 2001:db8::1 2002:a00:1::1 fc00::1 fd12::1 fe80::1 fec0::1 ff0e::1 2600::1%1
    localhost 2130706433 0177.0.0.1""".split(),  # noqa: SIM905
)
def test_private_addresses(address):
    assert not is_public(address, 443)


@pytest.mark.parametrize("address", ["93.184.216.34", "172.32.0.1", "100.128.0.1", "2600::1"])
def test_public_addresses_on_the_webs_ports(address):
    assert [is_public(address, port) for port in (80, 443, 22, 8080)] == [True, True, False, False]

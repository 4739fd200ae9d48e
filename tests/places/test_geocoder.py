import pytest

from storyline.places.geocoder import Cell, Geocoder, Location
from storyline.posts.records import Place
from tests.memory import geocoder


@pytest.mark.parametrize(
    ("text", "lat", "lon"),
    [
        ("Leeds", 53.8, -1.5),
        ("sunny leeds / UK", 53.8, -1.5),
        ("Paris", 48.9, 2.3),
        ("Paris, TX", 33.7, -95.6),
        ("London Ontario Canada", 43.0, -81.2),
        ("Comfy chair, Philadelphia", 40.0, -75.2),
        ("St. Louis", 38.6, -90.2),
        ("New York", 40.7, -74.0),
        ("NYC", 40.7, -74.0),
        ("Osasco-SP-Brasil", -23.5, -46.8),
        ("München", 48.1, 11.6),
        ("ÜT: 55.921647,-4.154066", 55.9, -4.2),
    ],
)
def test_towns(text, lat, lon):
    assert geocoder.locate(Place(text)) == pytest.approx((lat, lon, True), abs=0.06)


@pytest.mark.parametrize(
    ("text", "lat", "lon"),
    [
        ("Scotland", 56, -4),
        ("Kent", 51, 0.5),
        ("UK", 52.5, -1),
        ("Tinyville, CT", 41.5, -73),
        ("Wyoming", 42, -106),
    ],
)
def test_a_region_is_located_but_has_no_cell(text, lat, lon):
    found = geocoder.locate(Place(text))
    assert (found[:2], found.exact) == (pytest.approx((lat, lon), abs=1.1), False)
    assert geocoder.find_cell(Place(text)) is None


@pytest.mark.parametrize(
    "text", ["", "Earth", "Here and there", "reading a nice book", "me", "🌍", "99.1234,10.1234", "," * 500]
)
def test_what_is_no_place(text):
    assert geocoder.locate(Place(text)) is None


@pytest.mark.parametrize("text", ["South America", "New England", "Upstate New York", "East Midlands"])
def test_a_region_is_not_taken_for_a_place_in_its_name(text):
    assert geocoder.locate(Place(text)) is None


def test_a_point_beats_a_name_and_needs_no_gazetteer():
    assert Geocoder(pytest.fail).locate(Place("Paris", 53.8, -1.55)) == Location(53.8, -1.55, True)


def test_cells_are_ten_kilometres_wide_and_named_after_their_town():
    leeds = Cell("30UWE96", "Leeds, United Kingdom")
    assert [geocoder.find_cell(place) for place in (Place("Leeds"), Place("", 53.85, -1.6))] == [leeds, leeds]
    assert geocoder.find_cell(Place("", 38.8977, -77.0365)) == Cell("18SUJ20", "Washington, United States")
    assert geocoder.find_cell(Place("", -40, -130)).town is None


def test_every_point_on_earth_has_a_cell():
    for lat in (-90, -80.001, -80, -79.999, -0.001, -1e-9, 0, 7.999, 56, 63.999, 72, 83.999, 84, 84.001, 90):
        for lon in (-180, -0.001, 0, 2.999, 3, 8.999, 21, 41.999, 179.999, 180):
            assert len(geocoder.find_cell(Place("", lat, lon)).code) in (5, 7)

"""A merge needs more where it would change a whole entity, and some names are no one's."""

from tests.entities.corpus import Corpus, beside


def saying(name, prose, times):
    return [[name, f"'{prose} said{n} more{n} to{n} them{n}'"] for n in range(times)]


def test_a_much_used_surname_is_no_entity_beside_two_rivals_who_tie():
    corpus = Corpus(
        beside("Varga", "+Globex", 300)
        + beside("Otto Varga", "+Globex", 32)
        + beside("Ilse Varga", "+Globex", 30)
    )
    assert {"otto-varga", "ilse-varga"} <= corpus.entities.keys()
    assert "varga" not in corpus.entities


def test_a_storm_is_not_the_person_whose_surname_it_has():
    people = saying("Otto Varga", "and then Senator Otto Varga", 30)
    assert Corpus(people + saying("Varga", "and then Senator Varga", 10))["Varga"] == "otto-varga"
    assert Corpus(people + saying("Varga", "and then Hurricane Varga", 10))["Varga"] is None


def test_a_supposed_person_whom_things_happen_in_is_a_place():
    assert Corpus(saying("Marchetti", "we met with Marchetti", 30))["Marchetti"] == "marchetti"
    assert Corpus(saying("Marchetti", "we met in Marchetti", 30))["Marchetti"] is None


def test_a_name_that_runs_on_from_a_ticker_does_not_take_it():
    posts = saying("+Acme", "and then $GLBX", 30) + saying(
        "+GLBX Initech Systems", "$GLBX GLBX Initech Systems", 1
    )
    assert Corpus(posts)["+GLBX Initech Systems"] is None


def test_a_rare_handle_with_a_word_more_is_not_a_well_known_names_account():
    corpus = Corpus(beside("+Initech", "+Globex", 40) + beside("@initechjobs", "+Globex", 3))
    assert corpus["@initechjobs"] != corpus["+Initech"]

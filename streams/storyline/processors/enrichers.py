"""The optional steps of a build. Each fits a model to a corpus, slowly, and applies it to later ones."""

from typing import Any, NamedTuple, Protocol, TypeVar

from storyline.corpus.build import Corpus
from storyline.corpus.enrichers.geolocation.enricher import infer_places, with_inferred
from storyline.corpus.enrichers.senses.apply import Senses, with_senses
from storyline.corpus.enrichers.senses.fit import apply_labels, find_senses, split_by_examples
from storyline.corpus.enrichers.senses.keywords import Read
from storyline.corpus.weights import inferred_weight
from storyline.counts.segment import Segment
from storyline.places.geocoder import Geocoder
from storyline.places.inference.results import InferredPlaces
from storyline.resources.geonames import load_gazetteer
from storyline.settings import Settings

Model = TypeVar("Model")


class Sources(NamedTuple):
    """The history and the stored posts that a corpus was made from."""

    history: Segment
    read: Read  # gives the stored post of a slot


class Enricher(Protocol[Model]):
    """An optional build step, which fits a model to a corpus and then applies it."""

    def fit(self, corpus: Corpus, sources: Sources) -> Model:
        """Fits a model that `pack` can encode, and that depends on the arguments alone."""

    def apply(self, corpus: Corpus, sources: Sources, model: Model) -> Corpus:
        """Returns the enriched corpus. The model may have been fitted to an earlier one."""


class SenseEnricher(NamedTuple):
    """Splits names by the user's examples, and suggests other splits or, with `auto_split`, makes them."""

    auto_split: bool

    def fit(self, corpus: Corpus, sources: Sources) -> Senses:
        """Finds the names that stand for several entities."""
        return find_senses(corpus, (), sources.read, auto_split=self.auto_split)

    def apply(self, corpus: Corpus, sources: Sources, model: Senses) -> Corpus:
        """Returns the corpus with those names split into their senses."""
        corrections = sources.history.corrections
        if self.auto_split:
            return with_senses(corpus, apply_labels(corpus, model, corrections, sources.read))
        return with_senses(corpus, split_by_examples(corpus, model.suggestions, corrections, sources.read))


class PlaceEnricher(NamedTuple):
    """Infers the cities of authors who don't geotag."""

    geocoder: Geocoder
    weight: float

    def fit(self, corpus: Corpus, sources: Sources) -> InferredPlaces:
        """Infers authors' cities from the accounts that they interact with."""
        return infer_places(corpus, [sources.history], self.geocoder)

    def apply(self, corpus: Corpus, sources: Sources, model: InferredPlaces) -> Corpus:
        """Returns the corpus with the inferred cities as place features."""
        return with_inferred(corpus, model, weight=self.weight)


def choose_enrichers(settings: Settings) -> list[Enricher[Any]]:
    """Returns the enrichers that the settings turn on, in the order in which they are applied."""
    enrichers: list[Enricher[Any]] = []
    if settings.senses:
        enrichers.append(SenseEnricher(settings.auto_split))
    if settings.infer_places:
        enrichers.append(PlaceEnricher(Geocoder(load_gazetteer), inferred_weight(settings.weights)))
    return enrichers

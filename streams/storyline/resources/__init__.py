"""Loads the recognisers' models and the gazetteer, and caches what is slow to prepare."""

"""The documented place to import `load_recogniser` from."""

from storyline.resources.recognisers import load_recogniser

__all__ = ["load_recogniser"]

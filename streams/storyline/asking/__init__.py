"""Asking from Python: the calls and results that a notebook and the clients share."""

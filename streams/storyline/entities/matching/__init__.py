"""Decides which names, handles and tickers are one entity, by scoring candidate pairs."""

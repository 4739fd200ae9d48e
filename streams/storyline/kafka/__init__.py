"""Brokers, topics and clients."""

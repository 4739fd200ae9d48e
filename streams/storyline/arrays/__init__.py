"""Numeric plumbing that every step shares: ragged arrays, sorted sets, kernels and serialisation."""

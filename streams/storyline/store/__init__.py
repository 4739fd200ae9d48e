"""Persistence: the data folder, the RocksDB store, snapshots and backups."""

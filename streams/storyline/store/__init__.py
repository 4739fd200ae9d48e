"""The data folder, and what RocksDB holds in it."""

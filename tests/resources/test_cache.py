from storyline.resources.cache import cached_path, load_or_prepare


def test_a_value_is_prepared_once_for_each_identity(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert load_or_prepare(cached_path("numbers", 1), list[int], lambda: [1]) == [1]
    assert load_or_prepare(cached_path("numbers", 1), list[int], lambda: [2]) == [1]
    assert load_or_prepare(cached_path("numbers", 2), list[int], lambda: [3]) == [3]


def test_a_damaged_or_unwritable_file_is_done_without(tmp_path):
    (path := tmp_path / "numbers").write_bytes(b"\x93\x01")
    assert load_or_prepare(path, list[int], lambda: [1]) == [1]
    assert load_or_prepare(path, list[int], lambda: [2]) == [1]
    assert load_or_prepare(path / "under a file", list[int], lambda: [3]) == [3]

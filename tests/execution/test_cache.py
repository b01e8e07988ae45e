from unbinder.execution.cache import cached


def test_a_thing_is_made_again_only_when_its_source_changes(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    (source := tmp_path / "weights").write_text("one")
    assert cached("model", [source], lambda: b"first") == cached("model", [source], lambda: b"second") == b"first"
    source.write_text("two")
    assert cached("model", [source], lambda: b"third") == b"third"


def test_a_cache_that_cannot_be_written_stops_nothing(tmp_path, monkeypatch):
    (file := tmp_path / "not-a-folder").write_text("")
    monkeypatch.setenv("XDG_CACHE_HOME", str(file))
    assert cached("model", [file], lambda: b"made") == b"made"

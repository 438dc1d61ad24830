import pytest

from cornersmith.runtime.io.stored import load_json, save_json

FIELDS = {"name": "é", "nodes": [[1, 2], [3]]}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_round_trip_through_an_editor(tmp_path, encoding):
    path = tmp_path / "a.json"
    save_json(path, "tree", 1, FIELDS)
    path.write_text(path.read_text(), encoding, newline="\r\n")
    assert load_json(path, "tree", 1) == FIELDS


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b'{"format": "cornersmith-tree", "ver', "truncated"),
        (b'{"format": "cornersmith-tree", "version": 1, "a": NaN}', "NaN"),
        (b'{"format": "cornersmith-tree", "version": 2}', "newer"),
        (b'{"format": "cornersmith-tree", "version": true}', "no valid format version"),
        (b'{"format": "cornersmith-target", "version": 1}', "'cornersmith-target'"),
        (b"[1]", "not a Cornersmith tree"),
        (b"\x89PNG\r\n", "not JSON"),
        pytest.param(b"[" * 200_000, "nested", id="deep"),
        pytest.param(b" " * 300_001, "too large", id="large"),
    ],
)
def test_refusals_name_the_file_and_the_cause(tmp_path, content, cause):
    (tmp_path / "a.json").write_bytes(content)
    with pytest.raises(ValueError, match=rf"a\.json .*{cause}"):
        load_json(tmp_path / "a.json", "tree", 1, max_bytes=300_000)

from pathlib import Path

from cornersmith.codegen.__main__ import regenerate
from cornersmith.codegen.library import shipped_sources

GENERATED = Path(__file__).parents[2] / "generated"


def test_the_committed_c_is_what_the_templates_give():
    committed = {path.name: path.read_text() for path in GENERATED.glob("*.[ch]")}
    expected = shipped_sources()
    stale = {name for name in committed | expected if committed.get(name) != expected.get(name)}
    assert not stale, "run `make` and commit generated/"


def test_regenerating_touches_only_what_differs(tmp_path):
    regenerate(tmp_path)
    before = {path.name: path.stat().st_ino for path in tmp_path.iterdir()}
    (tmp_path / "core.c").write_bytes(b"\xff broken")
    (tmp_path / "orphan.c").write_text("int orphan;")
    regenerate(tmp_path)
    after = {path.name: path.stat().st_ino for path in tmp_path.iterdir()}
    assert after.keys() == before.keys()
    assert [name for name in after if after[name] != before[name]] == ["core.c"]

import errno
import os
import stat

import pytest

from cornersmith.runtime.io.atomic import check_outputs, replacing, write_text


def fail_part_way(path, error):
    with replacing(path) as partial:
        partial.write_text("half")
        raise error


def test_a_failure_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "a.txt"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt):
        fail_part_way(path, KeyboardInterrupt())
    with pytest.raises(OSError, match=r"No space.*a\.txt"):
        fail_part_way(path, OSError(errno.ENOSPC, "No space"))
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_links_and_permissions_survive(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.write_text("old")
    real.chmod(0o640)
    link.symlink_to(real)
    write_text(link, "new")
    assert link.is_symlink()
    assert (real.read_text(), stat.S_IMODE(real.stat().st_mode)) == ("new", 0o640)


def test_a_pipe_is_written_to_and_stays_a_pipe(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with os.fdopen(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)) as reader:
        write_text(tmp_path / "pipe", "text")
        assert reader.read() == "text"
    assert (tmp_path / "pipe").is_fifo()


def test_a_descriptor_that_leads_to_a_file_is_appended_to(tmp_path):
    with (tmp_path / "log").open("a") as log:
        print("old", file=log, flush=True)
        write_text(f"/dev/fd/{log.fileno()}", "new")
    assert (tmp_path / "log").read_text() == "old\nnew"


def test_errors_name_the_users_path(tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    for path in (tmp_path / "missing/a.txt", tmp_path, tmp_path / "loop"):
        with pytest.raises(OSError, match=tmp_path.name) as raised:
            write_text(path, "text")
        assert raised.value.filename == str(path)


def test_outputs_are_neither_inputs_nor_each_other(tmp_path):
    source, other = tmp_path / "in", tmp_path / "other"
    source.write_text("input")
    (tmp_path / "soft").symlink_to(source)
    (tmp_path / "hard").hardlink_to(source)
    check_outputs([other, None], [source, None])
    for name in ("in", "soft", "hard"):
        with pytest.raises(ValueError, match="is an input"):
            check_outputs([tmp_path / name], [source])
    with pytest.raises(ValueError, match="two outputs"):
        check_outputs([other, other], [source])


def test_a_sync_that_fails_on_the_way_keeps_the_old_file(tmp_path, monkeypatch):
    def sync(_):
        monkeypatch.undo()
        raise OSError(errno.ENOSPC, "No space left on device")

    write_text(path := tmp_path / "a.csv", "old")
    monkeypatch.setattr(os, "fsync", sync)
    with pytest.raises(OSError, match=r"No space.*a\.csv"):
        write_text(path, "new" * 10**6)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_a_device_takes_a_long_output_without_syncing(monkeypatch):
    synced = []
    monkeypatch.setattr(os, "fsync", synced.append)
    write_text(os.devnull, "new" * 10**6)
    assert not synced

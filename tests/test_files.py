import errno
import os

import pytest

from evogram.errors import EvogramError
from evogram.files import read_text, write_atomically
from evogram.limits import MAX_FILE_BYTES


def test_text_is_written_exactly_into_new_folders(tmp_path):
    write_atomically(tmp_path / "a" / "b.txt", "é\r\n")
    assert read_text(tmp_path / "a" / "b.txt") == "é\r\n"


def test_a_full_disk_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def fail(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    (tmp_path / "a").write_text("old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(EvogramError, match=r"cannot write .*no space left"):
        write_atomically(tmp_path / "a", "new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_link_and_its_files_permissions_survive(tmp_path):
    (tmp_path / "real").touch(0o600)
    (tmp_path / "link").symlink_to("real")
    write_atomically(tmp_path / "link", "new")
    assert (tmp_path / "real").read_text() == "new"
    assert (tmp_path / "real").stat().st_mode & 0o777 == 0o600


def test_an_oversized_file_is_refused(tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(EvogramError, match="huge: larger than the limit"):
        read_text(tmp_path / "huge")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(EvogramError, match="gone: no such file"):
        read_text(tmp_path / "gone")

import time
from pathlib import Path
from unittest.mock import patch

import pytest
from structlog.testing import capture_logs

from lexicons.lexicon import LexiconError
from lexicons.loader import load_lexicon
from lexicons.watched import Watched


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "words.txt"
    path.write_text("idiot\n")
    return path


def words_in(path):
    return [entry.word for entry in load_lexicon([str(path)]).entries]


def watch(path, settle=0):
    return Watched([path], lambda: words_in(path), settle=settle)


def test_an_untouched_file_is_not_read_again(path):
    watched = watch(path)
    assert watched.current() is watched.current()


def test_a_broken_file_at_the_start_is_an_error(path):
    path.write_text("a,b")
    with pytest.raises(LexiconError):
        watch(path)


def test_an_edit_is_picked_up_once_it_has_settled(path):
    watched = watch(path, settle=0.05)
    path.write_text("idiot\nmoron\n")
    deadline = time.monotonic() + 10
    while watched.current() != ["idiot", "moron"]:
        assert time.monotonic() < deadline


def test_a_file_that_is_still_being_written_is_not_read(path):
    watched = watch(path, settle=60)
    path.write_text("idi")
    assert watched.current() == watched.current() == ["idiot"]


def test_a_file_that_changes_while_it_is_read_is_read_again(path):
    def load():
        words = words_in(path)
        if words == ["mor"]:
            path.write_text("moron\nfool\n")
        return words

    watched = Watched([path], load, settle=0)
    path.write_text("mor")
    assert watched.current() == ["idiot"]
    assert watched.current() == ["fool", "moron"]


def test_a_file_replaced_by_one_of_the_same_size_is_picked_up(path):
    watched = watch(path)
    draft = path.with_suffix(".new")
    draft.write_text("moron\n")
    draft.replace(path)
    assert watched.current() == ["moron"]


def test_a_link_pointed_elsewhere_is_picked_up(path):
    """This is how Kubernetes updates a mounted ConfigMap."""
    link, other = path.with_name("link.txt"), path.with_name("other.txt")
    other.write_text("moron\n")
    link.symlink_to(path)
    watched = watch(link)
    link.unlink()
    link.symlink_to(other)
    assert watched.current() == ["moron"]


@pytest.mark.parametrize("content", [b"", b"a,b", "蠢货".encode()[:-1], None])
def test_a_broken_emptied_or_deleted_file_keeps_the_old_list_until_it_is_mended(path, content):
    watched = watch(path)
    if content is None:
        path.unlink()
    else:
        path.write_bytes(content)
    with capture_logs() as logs:
        assert watched.current() == watched.current() == ["idiot"]
    assert ["words.txt" in log["error"] for log in logs] == [True]
    path.write_text("moron\nfool\ndunce\n")
    assert watched.current() == ["dunce", "fool", "moron"]


def test_calls_in_quick_succession_look_at_the_files_once(path):
    watched = watch(path, settle=600)
    with patch.object(Path, "stat", autospec=True, side_effect=Path.stat) as stat:
        assert [watched.current() for _ in range(100)] == [["idiot"]] * 100
    assert stat.call_count == 1

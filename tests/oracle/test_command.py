import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from evogram.errors import EvogramError
from evogram.oracle.cache import CachedOracle
from evogram.oracle.command import CommandOracle


def eventually(holds):
    deadline = time.monotonic() + 30
    while not holds() and time.monotonic() < deadline:
        time.sleep(0.02)
    return holds()


def is_gone(pid):
    try:
        os.kill(pid, 0)
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("Z")
    except ProcessLookupError:
        return True
    except FileNotFoundError:
        return False


@pytest.fixture
def sleeper(tmp_path):
    """A command whose child sleeps, and a function that gives that child's id once it runs."""
    noted = tmp_path / "pid"

    def child():
        return int(noted.read_text() or 0) if noted.exists() else 0

    return f"sh -c 'sleep 100 & echo $! > {noted}; wait'", child


@pytest.mark.parametrize("command", ["grep -qx yes {}", "grep -qx yes"])
def test_the_exit_status_is_the_verdict(command):
    with CommandOracle(command) as check:
        assert [check("yes"), check("no"), check("")] == [True, False, False]
        assert check.failures == {}


def test_what_the_command_says_at_its_first_refusal_is_kept():
    with CommandOracle("""sh -c 'read text; echo "no $text" >&2; test $text = yes'""") as check:
        oracle = CachedOracle(check)
        assert oracle.ask(["yes\n", "this\n", "that\n"]) == [True, False, False]
        assert oracle.first_error == "no this"


def test_the_text_arrives_exactly_and_never_reaches_a_shell(tmp_path):
    text = f"é\r\n$(touch {tmp_path}/ran) '\" {{}}"
    with CommandOracle(f"cp {{}} '{tmp_path}/a copy'") as check:
        assert check(text)
    assert [path.name for path in tmp_path.iterdir()] == ["a copy"]
    assert (tmp_path / "a copy").read_bytes() == text.encode()


def test_the_file_has_the_suffix():
    with CommandOracle("sh -c 'case $0 in *.json) exit 0;; esac; exit 1' {}", suffix=".json") as ok:
        assert ok("")


def test_crashes_are_invalid_and_kept():
    with CommandOracle("sh {}") as check:
        assert not any(map(check, ["kill -TERM $$", "exit 139", "exit 1"]))
        assert check.failures == {"kill -TERM $$": "crash", "exit 139": "crash"}


def test_a_hang_is_invalid_kept_and_ended_with_its_children(sleeper):
    command, child = sleeper
    with CommandOracle(command, timeout=1) as check:
        assert not check("x")
        assert check.failures == {"x": "hang"}
        assert eventually(lambda: is_gone(child()))


def test_a_call_cut_short_gives_no_answer_and_leaves_no_child(sleeper):
    command, child = sleeper
    with CommandOracle(command, timeout=100) as check:
        oracle = CachedOracle(check)
        assert oracle.ask(["x", "y"], until=lambda: child() > 0) == [None, None]
        assert (oracle.answers, oracle.failures) == ({}, {})
        assert eventually(lambda: is_gone(child()))


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_nothing_outlives_a_signal(sleeper, sent, tmp_path):
    command, child = sleeper
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    program = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "from evogram.oracle.cache import *\n"
        f"CachedOracle(CommandOracle({command!r}, 100)).ask(['x'])"
    )
    environment = os.environ | {"TMPDIR": str(scratch)}
    with subprocess.Popen([sys.executable, "-c", program], env=environment) as learner:
        assert eventually(child)
        time.sleep(0.2)
        learner.send_signal(sent)
    assert eventually(lambda: is_gone(child()) and not list(scratch.iterdir()))


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("", "empty"),
        ("no-such-parser {}", "missing or not executable"),
        ("cat 'open", "closing quotation"),
        ("cat {} | grep x", "without a shell"),
        ("cat {} 2>/dev/null", "without a shell"),
    ],
)
def test_a_bad_command_is_refused_at_once(command, cause):
    with pytest.raises(EvogramError, match=cause):
        CommandOracle(command)

"""A process that cleans up after the oracle once evogram is gone, however it ended.

It reads `+GROUP` and `-GROUP` lines as commands start and finish. The end of that input means that
its parent has closed the oracle or died, even by `kill -9`, which no handler could see.
"""

import os
import shutil
import signal
import sys
from contextlib import suppress


def kill_group(group: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)


def watch(scratch: str) -> None:
    running: set[int] = set()
    for line in sys.stdin:
        (running.add if line[0] == "+" else running.discard)(int(line[1:]))
    for group in running:
        kill_group(group)
    shutil.rmtree(scratch, ignore_errors=True)


if __name__ == "__main__":
    watch(sys.argv[1])

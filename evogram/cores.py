"""How many cores there are to use."""

import os


def usable_cores() -> int:
    """A batch system or a container may allow this process far fewer than the machine has."""
    return os.process_cpu_count() or 1

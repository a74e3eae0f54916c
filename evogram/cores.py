"""How many cores there are to use."""

import os


def usable_cores() -> int:
    """A batch system or a container may allow this process far fewer than the machine has."""
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1

"""The backbone that drives any search: signals, progress, checkpoints, result files and MLflow."""

from evogram.tracking.options import Options, configure
from evogram.tracking.run import Receipt, Run, Subject

__all__ = ["Options", "Receipt", "Run", "Subject", "configure"]

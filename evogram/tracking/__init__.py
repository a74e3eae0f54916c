"""The backbone that drives any search: signals, progress, checkpoints, result files and MLflow."""

from evogram.tracking.options import Options, configure
from evogram.tracking.receipt import Receipt, Receipted
from evogram.tracking.run import Run
from evogram.tracking.subject import Subject

__all__ = ["Options", "Receipt", "Receipted", "Run", "Subject", "configure"]

"""Where the MLflow store is, and the settings that keep MLflow quiet and off the network."""

import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from evogram.errors import EvogramError

PRIVATE = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "MLFLOW_DISABLE_AGENT_HINT": "1",
}
DEFAULTS = {
    "MLFLOW_LOGGING_LEVEL": "CRITICAL",  # Its errors are raised as well as logged.
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "30",
}


def prepare_environment() -> None:
    """Call this before MLflow is imported."""
    os.environ.update({**DEFAULTS, **os.environ, **PRIVATE})


def chosen_uri() -> str | None:
    """The store that the user has chosen in place of the runs folder."""
    return os.environ.get("MLFLOW_TRACKING_URI") or None


def team_server() -> str | None:
    """The address of the chosen store if it is a web server, without any password in it."""
    parts = urlsplit(chosen_uri() or "")
    if parts.scheme not in ("http", "https"):
        return None
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()


def database(runs: Path) -> Path:
    return runs.resolve() / "mlflow.db"


def sqlite_uri(path: Path) -> str:
    """SQLAlchemy 2.0 takes a path as it is and 2.1 unquotes it, so odd ones are left to it."""
    if not re.search("[%?#]", path.as_posix()):
        return f"sqlite:///{path.as_posix()}"
    from sqlalchemy import URL, make_url

    uri = str(URL.create("sqlite", database=path.as_posix()))
    if make_url(uri).database != path.as_posix():
        raise EvogramError(f"SQLAlchemy before 2.1 cannot open {path}, as it has a '?' in it")
    return uri


def tracking_uri(runs: Path) -> str:
    return chosen_uri() or sqlite_uri(database(runs))


@contextmanager
def store_errors(runs: Path) -> Iterator[None]:
    """Turn whatever MLflow, its database or its server raises into one line."""
    try:
        yield
    except EvogramError:
        raise
    except Exception as error:
        origin = _database_error(error) or error
        cause = (str(origin).strip() or repr(origin)).splitlines()[0][:300]
        place = "MLFLOW_TRACKING_URI" if chosen_uri() else database(runs)
        raise EvogramError(f"the MLflow store at {place} failed: {cause}") from error


def _database_error(error: BaseException | None) -> BaseException | None:
    """SQLite says that the disk is full or the store locked; the layers above bury that."""
    while error is not None and not isinstance(error, sqlite3.Error):
        error = error.__cause__ or error.__context__
    return error

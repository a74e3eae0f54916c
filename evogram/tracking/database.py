"""Care of the local SQLite store: creating it whole, upgrading it, and following its folder."""

import sqlite3
from contextlib import closing
from pathlib import Path

from filelock import FileLock

from evogram.tracking.environment import database, prepare_environment, sqlite_uri

LOCK_SECONDS = 60


def prepare_database(runs: Path) -> None:
    runs.mkdir(parents=True, exist_ok=True)
    # Two processes that create the tables at once both fail.
    with FileLock(runs / "mlflow.lock", timeout=LOCK_SECONDS):
        if not database(runs).exists():
            _create(runs)
        _upgrade(runs)
        _follow_folder(runs)


def _create(runs: Path) -> None:
    """Build the tables under another name: MLflow cannot open a store that is half made."""
    prepare_environment()
    from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

    draft = runs / "mlflow.db.new"
    for leftover in runs.glob(f"{draft.name}*"):
        leftover.unlink()
    artifacts = (runs / "artifacts").as_uri()
    SqlAlchemyStore(sqlite_uri(draft), artifacts).engine.dispose()  # type: ignore[no-untyped-call]
    draft.replace(database(runs))


def _upgrade(runs: Path) -> None:
    """A newer MLflow refuses a store whose tables an older one made. A copy of that is kept."""
    prepare_environment()
    from alembic.script import ScriptDirectory
    from mlflow.store.db import utils
    from sqlalchemy import create_engine

    uri = sqlite_uri(database(runs))
    config = utils._get_alembic_config(uri)  # type: ignore[no-untyped-call]
    _, *older = (step.revision for step in ScriptDirectory.from_config(config).walk_revisions())
    with closing(sqlite3.connect(database(runs), timeout=20)) as connection:
        (version,) = connection.execute("SELECT version_num FROM alembic_version").fetchone()
        if version not in older:
            return
        with closing(sqlite3.connect(runs / f"mlflow-{version}.db")) as copy:
            connection.backup(copy)
    engine = create_engine(uri)
    utils._upgrade_db(engine)  # type: ignore[no-untyped-call]
    engine.dispose()


def _follow_folder(runs: Path) -> None:
    """MLflow stores absolute paths. Those that end in a runs folder's `artifacts` are ours."""
    here = (runs / "artifacts").as_uri()
    with closing(sqlite3.connect(database(runs), timeout=20)) as connection, connection:
        query = "SELECT experiment_id, artifact_location FROM experiments"
        homes = {str(at).removesuffix(f"/{number}") for number, at in connection.execute(query)}
        for before in homes - {here}:
            if not (before.startswith("file:") and before.endswith("/artifacts")):
                continue
            for table, column in (("experiments", "artifact_location"), ("runs", "artifact_uri")):
                connection.execute(
                    f"UPDATE {table} SET {column} = :here || substr({column}, length(:before) + 1)"
                    f" WHERE substr({column} || '/', 1, length(:before) + 1) = :before || '/'",
                    {"here": here, "before": before},
                )

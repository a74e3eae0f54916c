"""The model that a recorded run found."""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from evogram.errors import EvogramError
from evogram.models import MODEL_FILES, load
from evogram.tracking.environment import store_errors
from evogram.tracking.reading import require_store

if TYPE_CHECKING:
    from evogram.evaluation.agreement import Model


def recorded_model(runs: Path, run_id: str) -> Model:
    # MLflow takes seconds to import, and a local store has the file where it can be read.
    local = runs / "artifacts" / run_id / "artifacts"
    if any((local / name).exists() for name in MODEL_FILES):
        return load(local)
    require_store(runs)
    with store_errors(runs), tempfile.TemporaryDirectory() as folder:
        from evogram.tracking.store import Store

        store = Store(runs)
        store.find(run_id)
        for name in (a.path for a in store.client.list_artifacts(run_id) if a.path in MODEL_FILES):
            return load(store.client.download_artifacts(run_id, name, folder))
    raise EvogramError(f"the run {run_id} has no grammar or automaton")

"""Learned models as MLflow pyfunc models. They are stored as JSON, never as a pickle."""

from __future__ import annotations

import platform
from collections.abc import Iterable
from typing import Any

from evogram import __version__


class Acceptor:
    """What `mlflow.pyfunc.load_model` gives: `predict` says which inputs are accepted."""

    def __init__(self, path: str) -> None:
        from evogram.models import load

        self.model = load(path)

    def predict(self, model_input: Any, params: object = None) -> list[bool]:
        """Take one text, several, or a data frame whose first column holds them."""
        from evogram.models import accepts

        texts: Iterable[str] = [model_input] if isinstance(model_input, str) else model_input
        if hasattr(model_input, "columns"):
            texts = model_input.iloc[:, 0]
        return [accepts(self.model, text) for text in texts]

    def get_raw_model(self) -> object:
        return self.model


def _load_pyfunc(path: str) -> Acceptor:
    """MLflow calls this by name."""
    return Acceptor(path)


def describe_model(file_name: str, run_id: str) -> dict[str, str]:
    """The files that make a folder with a model's JSON an MLflow model.

    `mlflow.pyfunc.log_model` would spend half a second a run on inferring the same.
    """
    from mlflow.models import Model

    model = Model(artifact_path="model", run_id=run_id)
    model.add_flavor(
        "python_function",
        loader_module=__name__,
        data=file_name,
        python_version=platform.python_version(),
    )
    return {"MLmodel": str(model.to_yaml()), "requirements.txt": f"evogram=={__version__}\n"}

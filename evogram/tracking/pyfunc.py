"""Learned models as MLflow pyfunc models. They are stored as JSON, never as a pickle."""

import json
import platform

from evogram import __version__


def describe_model(file_name: str, run_id: str) -> dict[str, str]:
    """The files that make a folder with a model's JSON an MLflow model.

    `mlflow.pyfunc.log_model` would spend half a second a run on inferring the same.
    """
    from mlflow.models import Model

    model = Model(artifact_path="model", run_id=run_id)
    model.add_flavor(
        "python_function",
        loader_module="evogram.models",
        data=file_name,
        env={"virtualenv": "python_env.yaml", "conda": "conda.yaml"},
        python_version=platform.python_version(),
    )
    python, pip = platform.python_version(), ["-r requirements.txt"]
    virtual = {"python": python, "build_dependencies": ["pip"], "dependencies": pip}
    conda = {"name": "evogram", "dependencies": [f"python={python}", "pip", {"pip": pip}]}
    return {
        "MLmodel": str(model.to_yaml()),
        "requirements.txt": f"evogram=={__version__}\n",
        "python_env.yaml": json.dumps(virtual, indent=1),  # JSON is YAML.
        "conda.yaml": json.dumps(conda | {"channels": ["conda-forge"]}, indent=1),
    }

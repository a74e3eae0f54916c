"""Repeats a recorded run, from its parameters and the kept copy of its examples."""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from evogram.corpus import Corpus
from evogram.errors import EvogramError
from evogram.evolve.settings import PLUGINS
from evogram.experiments.execution import learn_from
from evogram.experiments.sources import Generated, settings_model
from evogram.files import read_text
from evogram.grammar import Grammar
from evogram.tracking import Receipt
from evogram.tracking.environment import store_errors
from evogram.tracking.inputs import kept_examples
from evogram.tracking.reading import Recorded, require_store
from evogram.tracking.record import Task

if TYPE_CHECKING:
    from evogram.dfa.automaton import Automaton

UNHURRIED_SECONDS = 10**6
WANTED_FILES = ("grammar.json", "automaton.json", "start.json")


class Replay(NamedTuple):
    model: Grammar | Automaton
    receipt: Receipt
    same: bool | None
    """Whether the model is the recorded one; None if there is nothing to compare."""
    version: str
    """That of the evogram that made the run. Another version's search may find another model."""


def replay(
    run_id: str, *, runs: Path = Path("runs"), oracle: Any = None, **keywords: Any
) -> Replay:
    """Repeat a run. One that the clock cut short is given its generations, however long they take.

    An oracle and plug-ins have to be given again: nothing is run or imported on a store's word.
    """
    run, files = _fetch(runs, run_id)
    task: Task = "dfa" if run.tags["task"] == "dfa" else "cfg"
    if "oracle" in run.params and oracle is None:
        raise EvogramError("this run had an oracle; pass it again as --oracle")
    for name in PLUGINS:
        if run.params.get(name, "None") != "None" and keywords.get(name) is None:
            raise EvogramError(
                f"this run had the plug-in {run.params[name]!r}; pass it again as --{name}"
            )
    if "score" in run.params and "score" not in keywords:
        raise EvogramError("this run had its own merge score; replay it in Python, with `score=`")
    if "start_from" in run.params and "start.json" not in files:
        raise EvogramError("this run ended before the grammar that it started from was recorded")
    keywords = {**_settings(run, task), **keywords, "runs": runs, "tags": {"replay_of": run_id}}
    keywords["experiment"] = keywords.get("experiment") or "replays"
    if "oracle" in run.params:
        keywords["oracle"] = oracle
    if "start.json" in files:
        keywords["start_from"] = Grammar.from_json(files.pop("start.json"))
    model, receipt = learn_from(task, _source(run, runs), keywords)
    comparable = files and receipt.ended != "stopped"
    same = _is_among(model, files) if comparable else None
    return Replay(model, receipt, same, run.tags.get("version", "an unknown version"))


def _is_among(model: Grammar | Automaton, files: dict[str, str]) -> bool:
    if isinstance(model, Grammar):
        return model.to_json() in files.values()
    return model in map(model.from_json, files.values())  # a recorded one may have no counts


def _fetch(runs: Path, run_id: str) -> tuple[Recorded, dict[str, str]]:
    require_store(runs)
    with store_errors(runs), tempfile.TemporaryDirectory() as folder:
        from evogram.tracking.store import Store

        store = Store(runs)
        data = store.find(run_id).data
        if "task" not in data.tags:
            raise EvogramError(f"{run_id} is not a run of one of evogram's learners")
        names = [a.path for a in store.client.list_artifacts(run_id) if a.path in WANTED_FILES]
        files = {n: read_text(store.client.download_artifacts(run_id, n, folder)) for n in names}
    return Recorded(run_id, data.params, data.tags, data.metrics), files


def _settings(run: Recorded, task: Task) -> dict[str, Any]:
    names = settings_model(task).model_fields.keys() - {"workers", *PLUGINS}
    settings: dict[str, Any] = {k: v for k, v in run.params.items() if k in names and v != "None"}
    if "ended" in run.tags:
        settings["seconds"] = UNHURRIED_SECONDS
    if run.tags.get("ended") in ("time", "stopped"):
        settings["generations"] = int(run.metrics["generations"])
    return settings


def _source(run: Recorded, runs: Path) -> Corpus | Generated:
    if "examples" in run.tags:
        return kept_examples(runs, run.tags["examples"])
    return Generated(*(int(run.params[name]) for name in ("states", "strings", "problem")))

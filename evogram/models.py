"""Grammars and automata alike: loading whichever a file holds, and using it on text."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evogram.errors import InputError
from evogram.files import PathLike, read_text, source_name
from evogram.grammar import Grammar, read_lark

if TYPE_CHECKING:
    from evogram.dfa.automaton import Automaton

MODEL_FILES = ("grammar.json", "automaton.json")
AUTOMATON_MARK = re.compile(r'"format"\s*:\s*"evogram-automaton"')


def load(path: PathLike) -> Grammar | Automaton:
    """Load a saved grammar or automaton, its folder, a `.lark` file or a Mealy machine's `.dot`."""
    file = Path(path)
    if file.is_dir():
        found = [file / name for name in MODEL_FILES if (file / name).exists()]
        if len(found) != 1:
            raise InputError(file, None, f"name a file, or a folder with one of {MODEL_FILES}")
        file = found[0]
    if file.suffix.lower() == ".lark":
        return read_lark(file)
    text, source = read_text(file), source_name(file)
    if file.suffix.lower() == ".dot":
        from evogram.dfa.exports import mealy_dot

        return mealy_dot.read(text, source)
    if AUTOMATON_MARK.search(text):
        from evogram.dfa.automaton import Automaton

        return Automaton.from_json(text, source)
    return Grammar.from_json(text, source)


def accepts(model: Grammar | Automaton, text: str) -> bool:
    if isinstance(model, Grammar):
        return model.accepts(text)
    return model.accepts(model.symbols(text))


class Acceptor:
    """What `mlflow.pyfunc.load_model` gives: `predict` says which inputs are accepted."""

    def __init__(self, path: str) -> None:
        self.model = load(path)

    def predict(self, model_input: Any, params: object = None) -> list[bool]:
        """Take one text, several, or a data frame whose first column holds them."""
        texts: Iterable[str] = [model_input] if isinstance(model_input, str) else model_input
        if hasattr(model_input, "columns"):
            texts = model_input.iloc[:, 0]
        return [accepts(self.model, text) for text in texts]

    def get_raw_model(self) -> object:
        return self.model


def _load_pyfunc(path: str) -> Acceptor:
    """MLflow calls this by name."""
    return Acceptor(path)

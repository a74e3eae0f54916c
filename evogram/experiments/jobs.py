"""From a config to its jobs. Every setting and file is checked before anything runs."""

import difflib
import hashlib
import logging
import os
import shlex
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

from evogram.corpus import Corpus, ReadingOptions, bundled_corpora, read_corpus
from evogram.corpus.sources import expand
from evogram.dfa.sample import read_sample
from evogram.errors import InputError
from evogram.evolve.settings import Settings as GrammarSettings
from evogram.evolve.settings import check_task
from evogram.experiments.config import Combination, Config, located
from evogram.experiments.sources import INPUTS, Generated, GrammarInputs, Inputs, settings_model
from evogram.grammar import Grammar
from evogram.grammar.notation import listing
from evogram.learning import as_grammar, bundled_reference
from evogram.oracle.command import CommandOracle, public_name
from evogram.search import SearchSettings
from evogram.tracking.options import SettingError, refuse_unknown, validate
from evogram.tracking.record import Task

log = logging.getLogger("evogram")


class Job(NamedTuple):
    """One run, with all that it needs: a worker reads no files."""

    experiment: str
    name: str
    task: Task
    source: Corpus | Generated
    extras: dict[str, Any]
    """The learner's other arguments: its oracle and grammars."""
    settings: SearchSettings
    params: dict[str, str]
    tags: dict[str, str]

    @property
    def key(self) -> str:
        """Changes with the examples or the settings, and with nothing else."""
        return self.tags["job"]


class _Loaded(NamedTuple):
    source: Corpus | Generated
    extras: dict[str, Any]
    digests: tuple[str, ...]


def plan(config: Config) -> list[Job]:
    loaded: dict[Inputs, _Loaded] = {}
    jobs: dict[str, Job] = {}
    for combination in config.combinations():
        try:
            job = _job(config, combination, loaded)
            job.tags["position"] = str(len(jobs))
        except SettingError as error:
            raise located(error, config.path, config.text, config.typed) from None
        if (same := jobs.setdefault(job.key, job)) is not job:
            raise InputError(config.path, None, f"{same.name!r} and {job.name!r} are the same run")
    if not jobs:
        raise InputError(config.path, None, "every combination is ruled out by an 'only'")
    return list(jobs.values())


def _job(config: Config, combination: Combination, loaded: dict[Inputs, _Loaded]) -> Job:
    model, inputs_model = settings_model(config.task), INPUTS[config.task]
    values = dict(combination.values)
    refuse_unknown(values, [*model.model_fields, *inputs_model.model_fields])
    settings = validate(model, {k: values.pop(k) for k in model.model_fields if k in values})
    inputs = validate(inputs_model, values)
    given = inputs.model_dump(exclude_defaults=True)
    if generated := inputs.generated(settings.seed):
        source, extras, digests = _Loaded(generated, {}, ())
        given = generated.params() | given
    else:
        if inputs not in loaded:
            loaded[inputs] = _load(inputs, config)
        source, extras, digests = loaded[inputs]
    if isinstance(source, Corpus) and not settings.noise:
        source.check_labels()
    if isinstance(source, Corpus) and isinstance(settings, GrammarSettings):
        check_task(source, settings, bool(extras["oracle"] or extras["start_from"]))
    deciding = {k: v for k, v in given.items() if (k, v) != ("encoding", "utf-8")}
    identity = ascii((config.task, deciding, digests, settings.model_dump(exclude_defaults=True)))
    tags = {
        "job": hashlib.sha256(identity.encode()).hexdigest()[:32],
        "swept": ",".join(combination.labels),
    }
    labels = {k: v for k, v in combination.labels.items() if k not in model.model_fields}
    params = {name: str(value) for name, value in given.items()}
    params = labels | params
    if "oracle" in given:
        params["oracle"] = public_name(given["oracle"])
    name = _name(combination, model, inputs_model) or config.name
    return Job(config.name, name, config.task, source, extras, settings, params, tags)


def _name(combination: Combination, model: type[SearchSettings], inputs: type[Inputs]) -> str:
    """Values that speak for themselves, such as a corpus or a table's label, stand alone."""
    keyed = {*model.model_fields, *inputs.model_fields} - {"corpus", "method", "preset"}
    return " ".join(f"{k}={v}" if k in keyed else v for k, v in combination.labels.items())


def _load(inputs: Inputs, config: Config) -> _Loaded:
    paths = _Paths(config, inputs)
    corpus = _read(paths, inputs)
    digests = [corpus.digest, replace(corpus, examples=corpus.test).digest]
    if not isinstance(inputs, GrammarInputs):
        return _Loaded(corpus, {}, tuple(digests))
    grammars = {
        "start_from": as_grammar(paths.of("start_from"), corpus),
        "reference": as_grammar(
            paths.of("reference") or bundled_reference(corpus), corpus, complete=True
        ),
    }
    digests += map(_identity, grammars.values())
    oracle = inputs.oracle and paths.in_command(inputs.oracle)
    if oracle:
        CommandOracle(oracle).close()  # It refuses a program that is not there.
    return _Loaded(corpus, {**grammars, "oracle": oracle}, tuple(digests))


def _identity(grammar: Grammar | None) -> str:
    """Stores hold keys that were made from this, so it must not follow changes in printing."""
    if grammar is None:
        return "None"
    return listing(grammar.rules, None if grammar.words else grammar.gaps, "/{}/".format)


def _read(paths: _Paths, inputs: Inputs) -> Corpus:
    given = paths.of("corpus")
    # A file of the same name in the working folder must not stand in for a bundled corpus.
    bundled = bundled_corpora()[given] if isinstance(given, str) else None
    read = read_corpus if isinstance(inputs, GrammarInputs) else read_sample
    corpus = read(
        bundled.train if bundled else given or "",
        invalid=paths.of("invalid"),
        test=paths.of("test") or (bundled.test if bundled else None),
        **inputs.model_dump(include={"tokens", *asdict(ReadingOptions())}),
    )
    for remark in corpus.notes:
        log.info("note: %s", remark)
    return replace(corpus, name=bundled.name) if bundled else corpus


class _Paths:
    """Paths in the file are relative to it, and typed ones to the working folder."""

    def __init__(self, config: Config, inputs: Inputs) -> None:
        self._config, self._inputs = config, inputs

    def of(self, key: str) -> Path | str | None:
        """A path or pattern that exists, or the name of a bundled corpus."""
        given: str | None = getattr(self._inputs, key)
        if given is None:
            return None
        path = self._base(key) / os.path.expanduser(given)  # noqa: PTH111 - pathlib's can raise
        if os.path.lexists(expand(path)[0]):
            return path
        if key == "corpus" and given.lower() in bundled_corpora():
            return given.lower()
        nearest = difflib.get_close_matches(given, bundled_corpora(), 1) if key == "corpus" else []
        hint = f"; did you mean {nearest[0]!r}?" if nearest else ""
        raise SettingError(f"{key}: there is no {path}{hint}", key)

    def in_command(self, command: str) -> str:
        """The command, with each word that names a file or script made absolute."""
        try:
            words = shlex.split(command)
        except ValueError as error:
            raise SettingError(f"oracle: {error}", "oracle") from None
        base = self._base("oracle").absolute()
        is_file = [("/" in w or "." in w) and os.path.isfile(base / w) for w in words]  # noqa: PTH113
        return shlex.join(
            str(base / w) if file else w for w, file in zip(words, is_file, strict=True)
        )

    def _base(self, key: str) -> Path:
        if key in self._config.typed:
            return Path()
        if key in ("corpus", "invalid", "test") and self._inputs.folder:
            return Path(self.of("folder") or "")
        return self._config.path.parent

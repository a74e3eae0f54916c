"""`evogram.learn`: grammar evolution, driven by the tracking backbone."""

import hashlib
import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import Field, field_validator

from evogram.corpus import Corpus, Example, bundled_corpora, read_corpus
from evogram.errors import EvogramError
from evogram.evaluation import Report, score, score_language_model
from evogram.evolve.settings import FOR_SENTENCES, Settings
from evogram.files import PathLike
from evogram.grammar import Grammar, read_lark
from evogram.grammar.changes import changes
from evogram.oracle.cache import CachedOracle
from evogram.oracle.command import CommandOracle, public_name
from evogram.search import Mapper
from evogram.tracking import Receipt, Receipted, Run, Subject, configure
from evogram.tracking.notes import PRIVATE
from evogram.tracking.options import SettingError
from evogram.tracking.run import Search
from evogram.tracking.tree_picture import draw_tree
from evogram.verdict import Verdict

if TYPE_CHECKING:
    from evogram.evolve.search import Outcome
    from evogram.evolve.updating import Completion

log = logging.getLogger("evogram")
Check = Callable[[str], bool]


class LearningSettings(Settings):
    """The settings of the search, and those of its oracle."""

    oracle_timeout: float = Field(5, gt=0, description="seconds after which the oracle has hung")
    oracle_budget: int | None = Field(None, ge=1, description="most calls of the oracle")
    oracle_encoding: str = Field("utf-8", description="of the command's input, as of the samples")

    @field_validator("oracle_encoding")
    @classmethod
    def _is_known(cls, encoding: str) -> str:
        try:
            "a".encode(encoding)
        except LookupError:
            raise ValueError("it is not a known text encoding") from None
        return encoding


@dataclass(frozen=True)
class Result(Receipted):
    grammar: Grammar
    receipt: Receipt
    verdict: Verdict
    set_aside: tuple[Example, ...] = ()
    """The examples that `noise` allowed to be treated as mistakes."""
    failures: Mapping[str, str] = field(default_factory=dict)
    """The inputs that made the oracle "crash" or "hang"."""
    pasted: tuple[Example, ...] = ()
    """The examples that the grammar accepts only because it lists them as they stand."""
    method: str = "evolution"
    """Or "chain", if the grammar was counted from the corpus because evolution found none; or
    "widening", if the one to start from only needed additions."""
    changes: tuple[str, ...] = ()
    """The definitions that differ from those to start from, as lines of a diff."""


def learn(
    corpus: Corpus | PathLike,
    *,
    oracle: Check | str | None = None,
    start_from: Grammar | PathLike | None = None,
    reference: Grammar | PathLike | None = None,
    **keywords: Any,
) -> Result:
    """Evolve a grammar for a corpus, a file or folder of examples, or a bundled corpus's name.

    `oracle` is a function or a command that says whether a text is valid. `start_from` is a
    grammar to complete or to widen. `reference` is a right one, used only to score the result.
    The other keywords are the fields of `LearningSettings` (`seconds`, `seed`, `workers`,
    `noise`...) and of `evogram.tracking.Options` (`track`, `runs`, `out`...).
    """
    settings, options = configure(LearningSettings, keywords)
    corpus = corpus if isinstance(corpus, Corpus) else read_corpus(corpus)
    if not settings.noise:
        corpus.check_labels()
    start = as_grammar(start_from, corpus)
    if start and not start.words and corpus.tokens == "words":
        raise EvogramError("the grammar to start from is for raw text; add --tokens text")
    right = as_grammar(reference or bundled_reference(corpus), corpus, complete=True)
    if not _is_for_files(corpus, settings, start):
        used = {name: str(value) for name, value in settings.used(oracle is not None).items()}
        options = replace(options, params={**used, **options.params})
    with (
        _opened(oracle, corpus, settings) as cached,
        Run(_subject(corpus, oracle, start), settings, options) as run,
    ):
        search, completion = _search(corpus, run, cached, start, options.mapper)
        earlier: dict[int, Grammar] = {}
        wants_curve = options.curve and bool(corpus.test or right)
        outcome = run.drive(search, partial(_remember, search, earlier) if wants_curve else None)
        found = outcome.grammar
        found = completion.finished(found, run.stop.is_set) if completion else found
        outcome = replace(outcome, grammar=_with_characters(found, corpus))
        if cached and outcome.ended != "stopped":
            cached.is_sound(run.stop.is_set)
        failures = dict(cached.failures) if cached else {}
        if run.wants_files:
            # A function may raise on every invalid text; only a command's crashes are findings.
            run.save(_files(outcome, failures if isinstance(oracle, str) else {}))
        if cached and cached.fault:
            cached.fault.grammar = outcome.grammar
            raise cached.fault
        report = _scores(outcome, corpus, right)
        metrics = _metrics(outcome, report)
        if "f1" in report.metrics:
            run.log_earlier("test_f1", _earlier_scores(earlier, corpus, right))
        receipt = run.finish(
            outcome.ended,
            outcome.generations,
            metrics,
            lambda: _previews(outcome, start, report),
            {"method": outcome.method},
        )
    return Result(
        outcome.grammar,
        receipt,
        outcome.verdict,
        outcome.set_aside,
        failures,
        outcome.pasted,
        outcome.method,
        tuple(changes(start, outcome.grammar)) if start else (),
    )


def _is_for_files(corpus: Corpus, settings: Settings, start: Grammar | None) -> bool:
    """Also refuses the settings that would then do nothing."""
    from evogram.evolve.parts.selection import suits

    if not suits(corpus, settings, start):
        return False
    for name in settings.model_dump(include=set(FOR_SENTENCES), exclude_defaults=True):
        raise SettingError(f"{name} is for sentences, but these examples are whole files", name)
    return True


def _search(
    corpus: Corpus,
    run: Run[LearningSettings],
    oracle: CachedOracle | None,
    start: Grammar | None,
    mapper: Mapper | None,
) -> tuple[Search[Outcome], Completion | None]:
    """Whole files are learned in parts. A run that is resumed stays with the search it began."""
    from evogram.evolve.parts.learner import FileLearner
    from evogram.evolve.parts.selection import suits
    from evogram.evolve.search import Evolution
    from evogram.evolve.updating import Completion, Update, can_update

    settings, saved = run.settings, run.resumed
    if start and (
        saved.get("learner") == "update" if saved else can_update(start, corpus, settings)
    ):
        update = Update(corpus, start, settings, oracle, run.stop)
        if saved or suits(corpus, settings, None) or update.is_small():
            return update, None
        settings = settings.model_copy(update={"seconds": update.seconds_left()})
    if saved.get("learner") == "parts" if saved else suits(corpus, settings, start):
        return FileLearner(corpus, settings, oracle, run.stop, saved), None
    if completion := Completion(corpus, start) if start else None:
        corpus, start = completion.corpus, completion.start
    search = Evolution(
        corpus, settings, oracle=oracle, start=start, stop=run.stop, mapper=mapper, checkpoint=saved
    )
    return search, completion


def _with_characters(grammar: Grammar, corpus: Corpus) -> Grammar:
    texts = [e.text for e in corpus.examples if e.valid and not e.text.isascii()]
    seen = set(grammar.characters).union(*texts if corpus.tokens == "text" else ())
    return replace(grammar, characters="".join(sorted(c for c in seen if not c.isascii())))


def as_grammar(
    given: Grammar | PathLike | None, corpus: Corpus, complete: bool = False
) -> Grammar | None:
    if given is None or isinstance(given, Grammar):
        return given
    if Path(given).suffix.lower() == ".json":
        return Grammar.load(given)
    return read_lark(given, words=corpus.tokens == "words", complete=complete, spare=not complete)


def bundled_reference(corpus: Corpus) -> Path | None:
    """The reference grammar, if these are a bundled corpus's own examples."""
    bundled = bundled_corpora().get(corpus.name)
    if bundled and corpus.examples and corpus.examples[0].source == str(bundled.train):
        return bundled.reference
    return None


@contextmanager
def _opened(
    oracle: Check | str | None, corpus: Corpus, settings: LearningSettings
) -> Iterator[CachedOracle | None]:
    cached = partial(CachedOracle, workers=settings.workers, budget=settings.oracle_budget)
    if not isinstance(oracle, str):
        yield None if oracle is None else cached(oracle)
        return
    # Parsers often tell the language by the file's extension, so pass on that of the samples.
    suffixes = {Path(e.source).suffix for e in corpus.examples if e.line is None}
    suffix = suffixes.pop() if len(suffixes) == 1 else ""
    with CommandOracle(
        oracle, timeout=settings.oracle_timeout, suffix=suffix, encoding=settings.oracle_encoding
    ) as check:
        yield cached(check)


def _subject(corpus: Corpus, oracle: Check | str | None, start: Grammar | None) -> Subject:
    params: dict[str, str] = {"tokens": corpus.tokens}
    if oracle is not None:
        params["oracle"] = (
            public_name(oracle)
            if isinstance(oracle, str)
            else getattr(oracle, "__name__", "function")
        )
    if start is not None:
        params["start_from"] = hashlib.sha256(start.to_json().encode()).hexdigest()[:12]
    return Subject("cfg", corpus, params, {"oracle": oracle} if isinstance(oracle, str) else {})


def _files(outcome: Outcome, failures: Mapping[str, str]) -> dict[str, str]:
    files = {"grammar.json": outcome.grammar.to_json()}
    with _dispensable("grammar.lark"):
        files["grammar.lark"] = outcome.grammar.export("lark")
    for text, kind in failures.items():
        files[f"oracle-failures/{kind}-{hashlib.sha256(text.encode()).hexdigest()[:12]}"] = text
    return files


def _remember(search: Search[Outcome], grammars: dict[int, Grammar], generation: int) -> None:
    """Keeps the best of generations 1, 2, 4 and so on, to be scored once the clock has stopped."""
    if generation.bit_count() == 1 and (best := getattr(search, "best_so_far", None)):
        grammars[generation] = best()


def _earlier_scores(
    grammars: Mapping[int, Grammar], corpus: Corpus, reference: Grammar | None
) -> dict[int, float]:
    found: dict[Grammar, float] = {}
    for grammar in set(grammars.values()):
        found[grammar] = score(grammar, corpus.test, reference, corpus.examples).metrics["f1"]
    return {generation: found[grammar] for generation, grammar in grammars.items()}


def _scores(outcome: Outcome, corpus: Corpus, reference: Grammar | None) -> Report:
    grammar, report = outcome.grammar, Report()
    with _dispensable("held-out scores"):
        if outcome.ended != "stopped":
            report = score(grammar, corpus.test, reference, corpus.examples)
            if grammar.words and any(example.valid and example.text for example in corpus.test):
                report |= score_language_model(grammar, corpus.test, corpus.examples)
    return report


def _metrics(outcome: Outcome, report: Report) -> dict[str, float]:
    return {
        **outcome.metrics,
        "evaluations": outcome.evaluations,
        "generalises": outcome.verdict.word == "generalises",
        "pasted": len(outcome.pasted),
        # `rules` is `size` while the search goes on, and so ends at the same figure.
        **dict.fromkeys(("size", "rules"), len(outcome.grammar.rules)),
        **{k if k == "solved" else f"test_{k}": value for k, value in report.metrics.items()},
    }


def _previews(outcome: Outcome, start: Grammar | None, report: Report) -> dict[str, str]:
    grammar = outcome.grammar
    previews = {"grammar.txt": f"{grammar}\n", "verdict.txt": f"{outcome.verdict}\n"}
    if report.disagreements:
        previews[PRIVATE] = "".join(f"{wrong}\n" for wrong in report.disagreements)
    with _dispensable("railroad diagram"):
        previews["grammar.svg"] = grammar.export("svg")
    for name, tree in outcome.trees.items():
        if tree.classifier is not None:
            file = "control" if tree.classifier is outcome.control_tree else name
            previews[f"{file}_tree.svg"] = draw_tree(tree.classifier, tree.features, name)
    if outcome.control_tree is not None and not outcome.trees:
        previews["control_tree.svg"] = draw_tree(outcome.control_tree, outcome.control_features)
    if outcome.ancestry:
        rows = [("generation", "operator", "fitness"), *outcome.ancestry]
        previews["lineage.txt"] = "".join("\t".join(map(str, row)) + "\n" for row in rows)
    if start is not None:
        previews["start.json"] = start.to_json()
        previews["changes.txt"] = "".join(f"{line}\n" for line in changes(start, grammar))
    return previews


@contextmanager
def _dispensable(what: str) -> Iterator[None]:
    """Nothing that is derived from the grammar may cost the user the grammar."""
    try:
        yield
    except EvogramError as error:
        log.warning("no %s: %s", what, error)

"""`evogram.dfa.learn`: the search for an automaton, driven by the tracking backbone."""

from dataclasses import dataclass
from statistics import fmean
from typing import TYPE_CHECKING, Any

from evogram.corpus import Corpus, Example
from evogram.dfa.automaton import Automaton
from evogram.dfa.mealy import MealyMachine
from evogram.dfa.sample import read_sample
from evogram.dfa.settings import Settings
from evogram.dfa.verdict import by_test, by_test_traces
from evogram.files import PathLike
from evogram.tracking import Receipt, Receipted, Run, Subject, configure
from evogram.verdict import Verdict

if TYPE_CHECKING:
    from evogram.dfa.methods.custom import Score

SOLVED = 0.99


@dataclass(frozen=True)
class Result(Receipted):
    automaton: Automaton
    verdict: Verdict
    receipt: Receipt
    set_aside: tuple[Example, ...] = ()
    """The examples that `noise` allowed to be treated as mistakes."""


def learn(sample: Corpus | PathLike, *, score: Score | None = None, **keywords: Any) -> Result:
    """Learn an automaton from a sample, or from a file that `read_sample` reads.

    `score` replaces the evidence heuristic's merge count. The other keywords are the fields of
    `Settings` (`method`, `seconds`, `seed`, `noise`...) and of `evogram.tracking.Options`.
    """
    from evogram.dfa.search import Search

    settings, options = configure(Settings, keywords)
    corpus = sample if isinstance(sample, Corpus) else read_sample(sample)
    params = {"score": getattr(score, "__name__", "function")} if score else {}
    with Run(Subject("dfa", corpus, params), settings, options) as run:
        search = Search(
            corpus,
            run.settings,
            score=score,
            stop=run.stop,
            mapper=options.mapper,
            checkpoint=run.resumed,
        )
        outcome = run.drive(search)
        automaton, set_aside, verdict, costs = outcome.conclusion
        if run.wants_files:
            run.save({"automaton.json": automaton.to_json(), "automaton.dot": automaton.export()})
        scores = _test_scores(automaton, corpus)
        if "test_balanced" in scores:
            verdict = by_test(scores["test_balanced"])
        elif scores and isinstance(automaton, MealyMachine):
            verdict = by_test_traces(scores["test_accuracy"])
        metrics = {
            **costs,
            **scores,
            "size": len(automaton),
            "evaluations": outcome.evaluations,
            "generalises": verdict.word == "generalises",
        }
        receipt = run.finish(
            outcome.ended, outcome.generations, metrics, lambda: _previews(automaton, verdict)
        )
    return Result(automaton, verdict, receipt, set_aside)


def _test_scores(automaton: Automaton, corpus: Corpus) -> dict[str, float]:
    valid, invalid = (
        [automaton.accepts(corpus.symbols(e)) == label for e in corpus.test if e.valid is label]
        for label in (True, False)
    )
    if not valid + invalid:
        return {}
    accuracy = fmean(valid + invalid)
    scores = {"test_accuracy": accuracy, "solved": float(accuracy >= SOLVED)}
    if valid:
        scores["test_perplexity"] = automaton.perplexity(
            corpus.symbols(example) for example in corpus.test if example.valid
        )
    if valid and invalid:
        scores["test_balanced"] = (fmean(valid) + fmean(invalid)) / 2
    return scores


def _previews(automaton: Automaton, verdict: Verdict) -> dict[str, str]:
    from evogram.dfa.exports import svg  # brings in the grammar package, which is slow to import

    previews = {"verdict.txt": f"{len(automaton):,} states; {verdict}\n"}
    if svg.can_draw(automaton):
        previews["automaton.svg"] = svg.write(automaton)
    return previews

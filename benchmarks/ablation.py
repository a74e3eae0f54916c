"""Evaluations until the grammar is right: the default, and without each of its two paper parts."""

import argparse
from functools import cache
from statistics import geometric_mean, median

from evogram import read_corpus
from evogram.corpus import bundled_corpora
from evogram.evolve.search import Evolution
from evogram.evolve.settings import Settings
from evogram.grammar import Grammar, read_lark

VARIANTS = {"default": {}, "no control": {"control": False}, "no MAXPARSE": {"maxparse": False}}
DRAWS, LONGEST, ENOUGH = 200, 40, 0.98


@cache
def is_right(grammar: Grammar, reference: Grammar) -> bool:
    """Whether each grammar accepts nearly all that the other generates."""
    return bool(grammar.rules) and all(
        sum(map(judge.accepts, source.sample(DRAWS, 0, LONGEST))) >= ENOUGH * DRAWS
        for source, judge in ((grammar, reference), (reference, grammar))
    )


def evaluations_needed(name: str, settings: Settings) -> tuple[float, bool]:
    """The count at the first generation whose best grammar is right, or else at the last."""
    reference = read_lark(bundled_corpora()[name].reference, words=True)
    search, spent = Evolution(read_corpus(name), settings), 0.0
    for step in search:
        spent = step.metrics["evaluations"]
        if "best_fitness" in step.metrics and is_right(search.best_so_far(), reference):
            return spent, True
    return spent, False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", default="english,questions,types,robot")
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--generations", type=int, default=15)
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    every: dict[str, list[float]] = {variant: [] for variant in VARIANTS}
    print("median evaluations (runs that got there)")
    for name in options.corpora.split(","):
        cells = []
        for variant, changes in VARIANTS.items():
            shared = {"generations": options.generations, "workers": options.workers, **changes}
            runs = [
                evaluations_needed(name, Settings(seed=seed, **shared))
                for seed in range(options.seeds)
            ]
            every[variant] += [spent for spent, _ in runs]
            solved = sum(right for _, right in runs)
            cells.append(f"{variant} {median(spent for spent, _ in runs):,.0f} ({solved})")
        print(f"{name:12}" + "   ".join(cells), flush=True)
    means = {variant: geometric_mean(counts) for variant, counts in every.items()}
    for variant, mean in means.items():
        print(
            f"{variant:12}geometric mean {mean:,.0f}; default / this {means['default'] / mean:.2f}"
        )


if __name__ == "__main__":
    main()

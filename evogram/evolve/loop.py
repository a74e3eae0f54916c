"""One generation, as every preset runs it. The preset's DEAP toolbox supplies the steps."""

from typing import Any


def next_generation[Individual](toolbox: Any, population: list[Individual]) -> list[Individual]:
    """The population after one round. It is empty before the first.

    restart: population -> individuals that begin anew, on a part of the corpus
    select: population -> parents
    mate: parents, restarts -> children, among whose alternatives the control module has chosen
    mutate: parents -> mutants
    evaluate: individual -> None; gives it its fitness, with MAXPARSE for what it does not parse
    improve: population, offspring -> the most promising, repaired and after a local search
    survive: population, improved -> the next population
    """
    restarts = toolbox.restart(population)
    parents = toolbox.select(population)
    offspring = toolbox.mate(parents, restarts) + toolbox.mutate(parents)
    for individual in offspring:
        toolbox.evaluate(individual)
    improved = toolbox.improve(population, offspring)
    survivors: list[Individual] = toolbox.survive(population, improved)
    return survivors

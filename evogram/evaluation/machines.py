"""How far a Mealy machine agrees with a reference."""

import random

from evogram.corpus.steps import join_step
from evogram.dfa.mealy import MealyMachine
from evogram.evaluation.report import Disagreement, Report, shortest

WALKS, STEPS = 1000, 30


def compare_machines(machine: MealyMachine, reference: MealyMachine, seed: int = 0) -> Report:
    """The disagreements are a shortest trace that differs, and a shortest with a wrong output."""
    differences = [machine.difference(reference, gaps) for gaps in (True, False)]
    wrong = []
    for inputs, *_ in filter(None, differences):
        for model in (machine, reference):
            outputs = [output for output in model.outputs(inputs) if output is not None]
            if len(outputs) == len(inputs):
                text = " ".join(map(join_step, inputs, outputs, strict=True))
                wrong.append(Disagreement(text, valid=model is reference))
    rng = random.Random(seed)
    walks = [_walk(reference, rng) for _ in range(WALKS)]
    agreement = sum(machine.outputs(walk) == reference.outputs(walk) for walk in walks) / WALKS
    return Report({"agreement": agreement, "equivalent": float(not wrong)}, shortest(wrong))


def _walk(machine: MealyMachine, rng: random.Random) -> list[str]:
    inputs: list[str] = []
    row = machine.reactions[0]
    while row and len(inputs) < STEPS:
        inputs.append(rng.choice(sorted(row)))
        row = machine.reactions[row[inputs[-1]][1]]
    return inputs

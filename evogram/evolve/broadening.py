"""Corrects the shortest description where it follows the gaps in a small corpus."""

from dataclasses import replace

from evogram.chart.packed import Array, Rules, pack
from evogram.chart.scoring import parses
from evogram.evolve.climber import Climber
from evogram.evolve.dataset import TrainingSet

BROADENING_WORK, BOLD_PRIOR_WEIGHT = 8_000_000, 2.0
# The bits of data that one step of broadening may cost. On more tokens, chance finds more quirks.
LOSS_A_TOKEN, LEAST_LOSS, MOST_LOSS = 0.02, 6.0, 16.0
GUARDS = 20  # invalid examples, with which broadening is at its boldest


def broaden(rules: Rules, training: TrainingSet, halt: Array) -> Rules:
    """Take each simplification that the examples do not clearly speak against.

    Few examples seldom show every construct in every place, and the shortest description follows
    those gaps. So here a rule is dear, but no one step may cost the data much.
    """
    batch = training.batch()
    valid = batch.valid[parses(pack(rules), batch.lattice, batch.valid)]
    climber = Climber(replace(batch, allowance=0), rules, 0, halt)
    climber.show(valid, BOLD_PRIOR_WEIGHT)
    loss = LOSS_A_TOKEN * batch.tokens if len(batch.invalid) < GUARDS else MOST_LOSS
    loss = min(max(loss, LEAST_LOSS), MOST_LOSS)
    climber.climb(BROADENING_WORK, temperature=0.3, patience=40, most_loss=loss)
    return climber.rules

"""The few sentences on which a mutant is tried first."""

from math import inf

from evogram.compiled import inner
from evogram.evolve.annealing.evaluation import MOST_SHARE, evaluate
from evogram.evolve.annealing.workspace import Bench

EVERY_SO_OFTEN = 12  # a sentence is a witness though it shows nothing new


@inner
def choose_witnesses(bench: Bench) -> None:
    """After a draft is kept: bring the sentences that show each of its rules to the front."""
    batch, ledger, notes = bench.batch, bench.batch.ledger[0], bench.draft.notes[0]
    ledger.kept_grammar, ledger.kept_data = ledger.grammar_bits, ledger.data_bits
    ledger.kept_aside = ledger.aside
    chosen, tokens, all_tokens = 0, 0.0, 0.0
    for k in range(len(batch.valid)):
        s = batch.valid[k]
        mark, sentence = batch.marks[s], bench.lattice.sentences[s]
        mark.was_aside = mark.aside
        all_tokens += sentence.weight * sentence.length
        if mark.news or mark.aside or s % EVERY_SO_OFTEN == 0:
            batch.valid[k], batch.valid[chosen] = batch.valid[chosen], s
            chosen, tokens = chosen + 1, tokens + sentence.weight * sentence.length
    ledger.witnesses, ledger.share = chosen, tokens / max(all_tokens, 1e-9)
    if ledger.share < MOST_SHARE:
        notes.patches, wrong = 0, ledger.wrong
        if evaluate(bench, inf, True) == inf:
            ledger.share = 1.0
        ledger.wrong = wrong
        ledger.witness_grammar, ledger.witness_data = ledger.grammar_bits, ledger.data_bits

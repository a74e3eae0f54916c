"""From the search's best rules to the grammar that is handed out, which accepts every example."""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from math import inf

import numpy as np

from evogram.chart.packed import START, Array, PlainRule, Rules, pack
from evogram.chart.scoring import parses
from evogram.evolve.annealing.repair import IN_PLACE, LITERALS, NEW_CLASSES
from evogram.evolve.climber import Climber
from evogram.evolve.crossover import lost_rules
from evogram.evolve.dataset import TrainingSet
from evogram.grammar import Grammar, readable
from evogram.grammar.rules import Item, Nonterminal, Rule
from evogram.lexical.numbering import Beginning, to_grammar
from evogram.ngram.fitting import fit_chain
from evogram.ngram.rules import chain_rules
from evogram.ngram.states import description_length

REPAIR_WORK, REPAIR_WORK_A_GENERATION = 20_000_000, 1_000_000
MOST_TIDIED = 1000  # rules: more take long to tidy, and stay unreadable
FEW = 30  # sentences are repaired first; if there are no more, in several ways


def complete(
    rules: Rules, training: TrainingSet, halt: Array, generations: int
) -> tuple[Rules, set[int], set[int]]:
    """Rules for the whole corpus, the sentences left as mistakes, and those that were pasted in.

    Repair gets an amount of work, not of time, so that a replay ends alike. A sentence that it does
    not reach becomes a rule as it stands.
    """
    batch = training.batch(whole=True)
    lattice, lines = batch.lattice, batch.lattice.sentences["lines"]

    def unparsed(sentences: Array) -> Array:
        return np.asarray(sentences[~parses(pack(rules), lattice, sentences)])

    failing = unparsed(batch.valid)
    own = np.intersect1d(failing, training.all_valid)
    covered = np.setdiff1d(batch.valid, failing)
    mistakes = own if lines[own].sum() <= training.allowance else own[:0]
    failing = np.setdiff1d(own, mistakes)
    styles = [IN_PLACE | NEW_CLASSES, IN_PLACE | LITERALS, 0][: 3 if len(failing) <= FEW else 1]
    work, count = REPAIR_WORK + generations * REPAIR_WORK_A_GENERATION, FEW
    while work > 0:
        valid = np.union1d(covered, failing[:count])
        climber = Climber(replace(batch, valid=valid, allowance=0), rules, 0, halt)
        climber.admit(styles)
        if climber.bits == inf:
            break
        rules, work, count = climber.rules, work - climber.work, 2 * count
        still = unparsed(failing)
        covered, failing = np.union1d(covered, np.setdiff1d(failing, still)), still
        if not len(failing):
            break
    literal, tokens = training.lexicon.literal, training.builder.tokens
    rules = training.without_fragments(rules) + tuple(
        PlainRule(START, tuple((literal(token), 0, 0) for token in tokens[s])) for s in failing
    )
    aside = set(unparsed(mistakes).tolist())
    spare = training.allowance - sum(lines[s] for s in aside)
    accepted = np.setdiff1d(training.all_invalid, unparsed(training.all_invalid)).tolist()
    for s in accepted:
        if lines[s] <= spare:
            aside.add(s)
            spare -= lines[s]
    if wrong := len(set(accepted) - aside):
        message = "the grammar accepts %d of the invalid examples; a longer search may mend that"
        logging.getLogger("evogram").warning(message, wrong)
    return rules, aside, set(failing.tolist())


def as_chain(
    training: TrainingSet, is_over: Callable[[], bool]
) -> tuple[Grammar, dict[str, float]]:
    """The counted chain, and its own figures."""
    symbol, tokens = cache(training.lexicon.symbol), training.builder.tokens
    lines = training.builder.lattice().sentences["lines"][training.all_valid].tolist()
    sentences = [tuple(map(symbol, tokens[s])) for s in training.all_valid]
    repeated = [one for one, times in zip(sentences, lines, strict=True) for _ in range(times)]
    rules, names = chain_rules(chain := fit_chain(repeated, is_over))
    bits, states = description_length(chain.counts), len(chain.table)
    figures = {"best_fitness": bits, "chain_states": states}
    return presentable(rules, training, Beginning(names=names)), figures


def presentable(rules: Rules, training: TrainingSet, beginning: Beginning) -> Grammar:
    """The rules as a readable grammar, which also accepts the empty text if it should."""
    rules += lost_rules(beginning.numbered(training.lexicon), rules)
    grammar = to_grammar(rules, training.lexicon, beginning.names)
    if training.accepts_empty or beginning.accepts_empty:
        skip = 1 / (sum(rule.uses for rule in rules if rule.head == START) + 2)
        inside = tuple(Item(Nonterminal(rule.head), skip) for rule in grammar.rules[:1])
        grammar = replace(grammar, rules=(Rule("whole_", inside), *grammar.rules))
    # The user's own rules stay even where the learned ones have made them needless.
    as_it_is = bool(beginning.names) or len(rules) > MOST_TIDIED
    return readable(grammar, frozenset(beginning.names), keep_trees=as_it_is)

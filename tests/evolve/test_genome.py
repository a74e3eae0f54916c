import random

import numpy as np

from evogram.chart.packed import FIRST_LITERAL, START, PlainRule
from evogram.evolve.control import ControlModule
from evogram.evolve.crossover import aligned, cross
from evogram.evolve.genome import Genome, Node, from_rules, terminal_counts

D, N, V = range(FIRST_LITERAL, FIRST_LITERAL + 3)


def rule(head, *symbols):
    return PlainRule(head, tuple((symbol, 0.0, 0.0) for symbol in symbols))


RULES = (rule(START, 2, V, 2), rule(2, D, 3), rule(2, N), rule(3, N, 3), rule(3, N))


def test_an_inner_node_is_a_rule_from_its_label_to_its_childrens():
    tree = Genome([Node(START, 2), Node(2, 2), Node(D), Node(N), Node(2)])
    assert tree.rules == (rule(START, 2, 2), rule(2, D, N))


def test_rules_survive_the_way_through_a_tree():
    assert sorted(from_rules(RULES).rules) == sorted(RULES)


def test_terminal_counts_add_up_over_the_tree():
    assert terminal_counts(from_rules(RULES)) == {D: 1, N: 3, V: 1}


def test_crossover_moves_a_rule_with_the_rules_that_it_needs():
    recipient = from_rules((rule(START, 7, V), rule(7, D, N), rule(7, N)))
    donor = aligned(from_rules(RULES), recipient, named=0)
    assert rule(START, 7, V, 7) in donor.rules
    random.seed(0)
    children = [cross(recipient, donor)[0] for _ in range(40)]
    assert any(len({one.head for one in child.rules}) == 3 for child in children)
    for child in children:
        used = {symbol for one in child.rules for symbol, _, _ in one.body if symbol < D}
        assert used <= {one.head for one in child.rules}


def test_the_control_module_learns_which_vectors_are_positive():
    vectors = np.random.default_rng(0).integers(0, 6, (300, 2)).astype(np.float32)
    control = ControlModule(["D", "V"], memory=1000, leaves=8)
    control.observe(vectors, vectors[:, 1] > 0)
    control.retrain()
    assert control.promise(np.array([[3, 0], [3, 2]], np.float32)).tolist() == [0, 1]
    assert control.classifier.criterion == "entropy"


def test_the_same_seed_crosses_alike_wherever_the_genomes_lie_in_memory():
    def rules(first):
        return tuple(
            PlainRule(head, ((first + head + k, 0.0, 0.0), (head % 12 + 1, 0.5, 0.0)))
            for head in range(1, 13)
            for k in range(3)
        )

    def child():
        random.seed(0)
        recipient = from_rules(rules(2000))
        return recipient, cross(recipient, aligned(from_rules(rules(2001)), recipient, 0))[0].rules

    kept = [child() for _ in range(30)]
    assert len({crossed for _, crossed in kept}) == 1

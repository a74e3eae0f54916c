import json
import re
from pathlib import Path

from evogram.dfa import Sage, Stepwise
from evogram.dfa.sage import compete

SECRET = (2, 0, 1, 1, 2, 0, 0, 2, 1, 0, 2, 2)
GUESSING = Stepwise(
    start=(),
    choices=lambda guess: range(3) if len(guess) < len(SECRET) else (),
    decide=lambda guess, digit: (*guess, digit),
    cost=lambda guess: sum(a != b for a, b in zip(guess, SECRET, strict=True)),
)


def test_it_finds_one_leaf_among_half_a_million():
    assert Sage(GUESSING, population=100, samples=2, restarts=3).run() == (0, SECRET)


def test_an_alternative_spreads_only_to_its_neighbours_on_the_torus():
    scored = [((i,), 0.0 if i == 5 else 1.0) for i in range(16)]
    assert [i for i, taken in enumerate(compete(scored)) if taken == (5,)] == [1, 4, 5, 6, 9]


def test_all_alternatives_have_the_depth_of_the_commitment_degree():
    search, degrees = Sage(GUESSING, population=16), []
    while not search.finished:
        degrees.append(search.commitment_degree)
        search.step()
        assert {len(a) for a in search.alternatives} == {min(degrees[-1], len(SECRET))}
    assert degrees == sorted(degrees) and len(degrees) > len(set(degrees))


def test_a_resumed_search_goes_on_as_the_first_would():
    first, second = (Sage(GUESSING, population=9, restarts=1, seed=4) for _ in range(2))
    for _ in range(5):
        first.step()
    second.resume(json.loads(json.dumps(first.checkpoint())))
    assert (first.run(), first.rounds) == (second.run(), second.rounds)


def test_the_manual_finds_the_smallest_sorting_network_for_five_inputs(capsys):
    manual = (Path(__file__).parents[2] / "docs" / "dfa.md").read_text(encoding="utf-8")
    (example,) = [c for c in re.findall(r"```python\n(.*?)```", manual, re.S) if "Stepwise" in c]
    exec(example, {})
    assert capsys.readouterr().out.startswith("9 ")

"""What each operator has done for a run."""

from collections.abc import Mapping, Sequence

from evogram.evolve.genome import Ancestor, Genome

LEAST_GAIN = 1e-6


class Accounts:
    """By operator: offspring evaluated, those that beat their parent, and by how much in all."""

    def __init__(self) -> None:
        self._rows: dict[str, tuple[float, ...]] = {}

    def add(self, operator: str, tries: float, successes: float, gain: float) -> None:
        before = self._rows.get(operator, (0.0, 0.0, 0.0))
        self._rows[operator] = before[0] + tries, before[1] + successes, before[2] + gain

    def settle(self, genome: Genome, generation: int) -> None:
        """Credit the operator that made a genome with its gain, and enter it in its ancestry."""
        parent, gain = genome.parent, 0.0
        if parent is not None:
            gain, genome.ancestry = parent.cost - genome.cost, parent.ancestry
            gain = gain if gain > LEAST_GAIN else 0.0
            self.add(genome.operator, 1, gain > 0, gain)
        # Only steps forward are kept, so that a long run's ancestries stay short.
        if gain or not genome.ancestry:
            genome.ancestry += (Ancestor(generation, genome.operator, genome.cost),)
        genome.parent = None

    def state(self) -> dict[str, tuple[float, ...]]:
        return dict(self._rows)

    def restore(self, state: Mapping[str, Sequence[float]]) -> None:
        self._rows = {name: tuple(row) for name, row in state.items()}

    def metrics(self) -> dict[str, float]:
        return {
            f"operators/{operator}/{column}": value
            for operator, row in self._rows.items()
            for column, value in zip(("tries", "successes", "gain"), row, strict=True)
            if row[0]
        }

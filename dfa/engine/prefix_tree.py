"""Sets up a merging engine with the prefix tree of a sample."""

import numpy as np

from evogram.compiled import inlined, kernel, unshared
from evogram.dfa.engine.evidence import Evidence
from evogram.dfa.engine.merging import (
    ACCEPTED,
    ACCEPTS,
    FIRST_EDGE,
    LEAD,
    LOGGED,
    OPTIONS,
    OUTPUT,
    RECORD,
    REJECTED,
    REJECTS,
    ROOT,
    SIBLING,
    SYMBOL,
    TARGET,
    USES,
    VISITS,
    Engine,
    get,
    promote,
)
from evogram.dfa.engine.strings import Array, Strings

MOST_ROW_CELLS = 2**26


def new_engine(strings: Strings, evidence: Evidence, halt: Array) -> Engine:
    """Arrays are sized for the worst case; the memory is only taken where they are written."""
    nodes, alphabet = strings.nodes, strings.alphabet
    reds, rows = min(nodes, MOST_ROW_CELLS // alphabet), (nodes + 1) * RECORD
    masks = np.zeros((rows + reds * alphabet) // 2 + 1, np.uint64)
    engine = Engine(
        cells=masks.view(np.uint32),
        masks=masks,
        log=np.empty(56 * nodes + 16 * alphabet + 64, np.uint32),
        queue=np.empty(2 * nodes + 2, np.uint32),
        parents=np.empty(nodes + 1, np.uint32),
        gains=np.empty(nodes + 1),
        reds=np.empty(reds, np.int64),
        blues=np.empty(nodes, np.int64),
        registers=unshared(3, np.int64),
        halt=halt,
        rows=rows,
        alphabet=alphabet,
        evidence=evidence,
    )
    _add_strings(
        engine, strings, np.empty(int(np.diff(strings.starts).max(initial=0)) + 1, np.int64)
    )
    return engine


@kernel
def _add_strings(engine: Engine, strings: Strings, path: Array) -> None:
    cells, free = engine.cells, ROOT + RECORD
    path[0] = ROOT
    for i in range(len(strings.shared)):
        start, length = strings.starts[i], strings.starts[i + 1] - strings.starts[i]
        for depth in range(strings.shared[i], length):
            cells[free + SYMBOL] = strings.symbols[start + depth]
            cells[free + TARGET] = free
            cells[free + SIBLING] = cells[path[depth] + FIRST_EDGE]
            cells[path[depth] + FIRST_EDGE] = free
            path[depth + 1] = free
            free += RECORD
        if len(strings.outputs):
            _add_outputs(engine, path, strings.outputs[start : start + length], strings.accepted[i])
        else:
            _add_labels(engine, path, length, strings.accepted[i], strings.rejected[i])
    promote(engine, ROOT)
    engine.registers[LOGGED] = 0


@inlined
def _add_labels(engine: Engine, path: Array, length: int, accepted: int, rejected: int) -> None:
    cells, weight = engine.cells, accepted + (0 if engine.evidence.frequencies else rejected)
    cells[path[length] + ACCEPTED], cells[path[length] + REJECTED] = accepted, rejected
    for depth in range(length + 1 if weight else 0):
        node = path[depth]
        if depth and cells[node + USES] == 0:
            cells[path[depth - 1] + OPTIONS] += 1
        cells[node + USES] += weight
        cells[node + VISITS] += weight
    cells[path[length] + OPTIONS] += accepted > 0
    if engine.evidence.mistake_bits == 0:
        _mark_ending(engine, path, length, ACCEPTS if accepted else REJECTS)


@inlined
def _add_outputs(engine: Engine, path: Array, outputs: Array, votes: int) -> None:
    """Where traces disagree, Boyer and Moore's vote finds the majority."""
    cells = engine.cells
    for depth in range(len(outputs)):
        edge, output = path[depth + 1], outputs[depth]
        cells[edge + USES] += votes * (len(outputs) - depth)
        lead = get(engine, edge + LEAD) + (
            votes if get(engine, edge + OUTPUT) == output else -votes
        )
        cells[edge + LEAD] = abs(lead)
        if lead < 0:
            cells[edge + OUTPUT] = output


@inlined
def _mark_ending(engine: Engine, path: Array, depth: int, mask: int) -> None:
    """Suffixes are numbered in bijective base `alphabet`, the first symbol lowest."""
    number = 0
    while depth >= 0 and number < 64:
        engine.masks[(path[depth] + mask) >> 1] |= np.uint64(1) << np.uint64(number)
        number = number * engine.alphabet + get(engine, path[depth] + SYMBOL) + 1
        depth -= 1

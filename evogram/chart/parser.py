"""The Viterbi chart parser: left to right, keeping only items that exist.

Rules begin bottom-up, at their first constituent. Prediction and one token of lookahead rule out
what cannot belong to a parse, so ordinary grammars take linear time and failures come early.

Partial parses come from holes. A hole is any run of constituents, standing in for a rule that the
grammar lacks, at the bits that writing the rule would take. COVER has one hole, for the start
symbol, so every constituent of the sentence is built. PATCH lets any nonterminal have one, from
the columns marked `open`. AMEND also lets one stand within a rule: in a slot's place, or behind it.
"""

from math import inf, log2
from typing import Any

from evogram.chart.layout import BUCKETS, INDEX_SIZE, Chart, Lattice
from evogram.chart.packed import FIRST_CLASS, FIRST_LITERAL, HOLE, NONE, START
from evogram.chart.table import BEFORE_HOLE, END_OF_TEXT, bit
from evogram.compiled import inlined, inner, lowest_bit

EXACT, COVER, PATCH, AMEND = 0, 1, 2, 3
FAILED, OVERFLOWED = -1, -2
EVERYTHING = -1
HOLE_NODE = 2 * HOLE + 1
INSERTED, REPLACING = -1, -3  # constituents that are a hole within a rule


@inner
def parse(chart: Chart, lattice: Lattice, s: int, mode: int, width: int, effort: int) -> int:
    """The root of sentence `s`'s best parse, or FAILED, or OVERFLOWED past `effort` steps.

    `width` limits the tokens in a hole or, for COVER, in a constituent.
    """
    info, sentence = chart.info[0], lattice.sentences[s]
    info.nodes, info.waits, info.full, info.reached, info.widest = 1, 0, 0, 0, 0
    chart.nodes[0].cost = -1.0  # what a full chart hands out; nothing improves on it
    for j in range(sentence.length + 1):
        chart.columns[j].arrivals = chart.columns[j].pending = NONE
        chart.columns[j].listed = 0
    limit, reach, near = info.work + effort, 0, NONE
    for j in range(sentence.length + 1):
        if j > reach:
            return FAILED
        column, scanned = chart.columns[j], info.nodes
        opens = j == 0 if mode == COVER else mode >= PATCH and column.open != 0
        if opens:
            near = sentence.length if mode == COVER else j + width
        look = _scan(chart, lattice, sentence.first + j, j, j <= near)
        if j == sentence.length:
            look = END_OF_TEXT
        if opens:
            look |= EVERYTHING if mode == AMEND else BEFORE_HOLE
        column.begin = info.begin = info.nodes
        info.stamp += 1
        _complete(chart, lattice, sentence, j, look, j <= near, mode, width)
        column.end = info.nodes
        if info.full or info.work > limit:
            return OVERFLOWED
        expected = _predict(chart, j, look, opens)
        if column.end > column.begin:
            info.reached = j
        for k in range(scanned, column.begin):
            node = chart.nodes[k]
            if expected == EVERYTHING or chart.symbols[node.what >> 1].first & expected:
                reach = max(reach, node.link)
                arrival = chart.columns[node.link]
                node.link, arrival.arrivals = arrival.arrivals, k
    root = _find(chart, 2 * START + 1, 0)
    return root if 0 <= chart.nodes[root].cost < inf else FAILED


@inlined
def _scan(chart: Chart, lattice: Lattice, position: int, j: int, holes: bool) -> int:
    """Make a node for each terminal that starts here, with its end in `link`. Returns their set."""
    info, look = chart.info[0], 0
    usable = info.classes | (info.spare if holes else 0)
    for e in range(lattice.positions[position].edges, lattice.positions[position + 1].edges):
        edge = lattice.edges[e]
        if edge.literal != NONE and (holes or chart.symbols[edge.literal].first):
            look |= _add_terminal(chart, edge.literal, edge, j, 0.0)
        classes = edge.classes & usable
        while classes:
            k = lowest_bit(classes)
            look |= _add_terminal(chart, FIRST_CLASS + k, edge, j, lattice.spelling[edge.lexeme, k])
            classes &= classes - 1
    info.work += 2
    return look


@inlined
def _add_terminal(chart: Chart, symbol: int, edge: Any, j: int, cost: float) -> int:
    info = chart.info[0]
    if info.nodes == len(chart.nodes):
        info.full = 1
        return 0
    node = chart.nodes[info.nodes]
    info.nodes += 1
    node.what, node.origin, node.cost = 2 * symbol + 1, j, cost
    node.left, node.child, node.link = edge.literal, NONE, j + edge.tokens
    return int(chart.symbols[symbol].first)


@inlined
def _find(chart: Chart, what: int, origin: int) -> int:
    """The current column's node, made at infinite cost if it is new."""
    info = chart.info[0]
    at = (origin * 389 + what) & (INDEX_SIZE - 1)
    while chart.lookup[at] >> 24 == info.stamp:
        k = int(chart.lookup[at]) & 0xFFFFFF
        if chart.nodes[k].what == what and chart.nodes[k].origin == origin:
            return k
        at = (at + 4099) & (INDEX_SIZE - 1)
    k = int(info.nodes)
    if k == len(chart.nodes) or k - info.begin > INDEX_SIZE // 2:
        info.full = 1
        return 0
    info.nodes += 1
    chart.lookup[at] = info.stamp << 24 | k
    node = chart.nodes[k]
    node.what, node.origin, node.cost, node.queued = what, origin, inf, 0
    return k


@inlined
def _enqueue(chart: Chart, k: int) -> None:
    node = chart.nodes[k]
    column = chart.columns[node.origin]
    node.queued, node.link, column.pending = 1, column.pending, k
    if column.listed:
        return
    info, above, below = chart.info[0], NONE, chart.info[0].narrowest
    while below > node.origin:
        above, below = below, chart.columns[below].below
    column.listed, column.below = 1, below
    if above == NONE:
        info.narrowest = node.origin
    else:
        chart.columns[above].below = node.origin


@inlined
def _offer(chart: Chart, symbol: int, origin: int, cost: float, left: int, child: int) -> None:
    """Keep this way to build a constituent, if it is the cheapest yet."""
    k = _find(chart, 2 * symbol + 1, origin)
    node = chart.nodes[k]
    if cost < node.cost:
        node.cost, node.left, node.child = cost, left, child
        if not node.queued:
            _enqueue(chart, k)


@inlined
def _advance(
    chart: Chart, slot: int, origin: int, cost: float, left: int, child: int, look: int, end: int
) -> None:
    state = chart.states[slot]
    if state.ahead & look or state.follow & end:
        k = _find(chart, 2 * slot, origin)
        item = chart.nodes[k]
        if cost < item.cost:
            item.cost, item.left, item.child = cost, left, child
            if state.follow & end:
                _offer(chart, state.head, origin, cost + state.finish, NONE, k)


@inlined
def _complete(
    chart: Chart,
    lattice: Lattice,
    sentence: Any,
    j: int,
    look: int,
    holes: bool,
    mode: int,
    width: int,
) -> None:
    """Build all that ends at column j, narrowest first, so that costs are final when used."""
    info = chart.info[0]
    end = look | BEFORE_HOLE if holes else look
    earliest = j - width if mode == COVER else 0
    info.narrowest, k = NONE, chart.columns[j].arrivals
    while k != NONE:
        following = chart.nodes[k].link
        _enqueue(chart, k)
        k = following
    work = 0
    while info.narrowest != NONE:
        origin = info.narrowest
        column = chart.columns[origin]
        k = column.pending
        if k == NONE:
            info.narrowest, column.listed = column.below, 0
            continue
        node = chart.nodes[k]
        column.pending, node.queued = node.link, 0
        symbol, cost = node.what >> 1, node.cost
        if symbol == HOLE:
            _fill_hole(chart, lattice, sentence, j, k, mode, look)
            continue
        if mode == COVER and symbol == START and chart.nodes[node.child].what == HOLE_NODE:
            continue  # the cover itself is no partial parse
        if holes:
            _extend_holes(chart, lattice, j, k, mode, width)
        w = chart.buckets[origin, symbol & (BUCKETS - 1)]
        while w != NONE:
            wait = chart.waits[w]
            if wait.symbol == symbol and wait.origin >= earliest:
                _advance(chart, wait.slot, wait.origin, wait.cost + cost, wait.item, k, look, end)
            w, work = wait.link, work + 1
        slot = chart.symbols[symbol].starter if origin >= earliest else NONE
        while slot != NONE:
            state = chart.states[slot]
            if column.predicted & bit(state.head):
                _advance(chart, slot, origin, state.begin + cost, NONE, k, look, end)
            slot, work = state.starter, work + 1
    info.work += work + info.nodes - info.begin


@inner
def _extend_holes(chart: Chart, lattice: Lattice, j: int, k: int, mode: int, width: int) -> None:
    info, node = chart.info[0], chart.nodes[k]
    symbol, column = node.what >> 1, chart.columns[node.origin]
    cost = node.cost + info.symbol_bits
    if symbol < FIRST_CLASS:
        if chart.nodes[node.child].what == HOLE_NODE:
            return  # a hole in a hole is never cheaper than one hole
        info.widest = max(info.widest, j - node.origin)
        cost += lattice.terminals[symbol].hint
    else:
        cost += lattice.terminals[symbol].hint if chart.symbols[symbol].first == 0 else 0.0
        cost += info.class_penalty if symbol < FIRST_LITERAL else info.literal_penalty
    if node.origin == 0 if mode == COVER else column.open and j - node.origin <= width:
        _offer(chart, HOLE, node.origin, cost, NONE, k)
    w = chart.buckets[node.origin, HOLE]
    while w != NONE:
        wait = chart.waits[w]
        if wait.symbol == HOLE and (mode == COVER or j - wait.origin <= width):
            _offer(chart, HOLE, wait.origin, wait.cost + cost, wait.item, k)
        w = wait.link
        info.work += 1


@inner
def _fill_hole(
    chart: Chart, lattice: Lattice, sentence: Any, j: int, k: int, mode: int, look: int
) -> None:
    """Let the hole be a new rule of each nonterminal that is wanted where it begins."""
    info, hole = chart.info[0], chart.nodes[k]
    if mode == COVER:
        if j == sentence.length:
            _offer(chart, START, 0, hole.cost, NONE, k)
        return
    positions = lattice.positions
    if positions[sentence.first + hole.origin].group != positions[sentence.first + j].group:
        return
    for head in range(START, info.top):
        if chart.columns[hole.origin].wanted & bit(head):
            cost = hole.cost + info.symbol_bits + log2(chart.symbols[head].total + 1)
            _offer(chart, head, hole.origin, cost, NONE, k)
    info.work += info.top
    if mode == AMEND:
        _amend(chart, lattice, k, look)


@inner
def _amend(chart: Chart, lattice: Lattice, k: int, look: int) -> None:
    """Let the hole follow each item that ends where it begins, or be what the item waits for."""
    info, hole, end = chart.info[0], chart.nodes[k], look | BEFORE_HOLE
    column = chart.columns[hole.origin]
    inserted, replacing = _find(chart, INSERTED, hole.origin), _find(chart, REPLACING, hole.origin)
    chart.nodes[inserted].child = chart.nodes[replacing].child = k
    for left in range(column.begin, column.end):
        item = chart.nodes[left]
        if item.what & 1 == 0 and chart.nodes[item.child].what != INSERTED:
            state = chart.states[item.what >> 1]
            if state.amend < inf and state.again == inf:
                cost = item.cost + hole.cost + state.amend
                _advance(chart, item.what >> 1, item.origin, cost, left, inserted, look, end)
    for bucket in range(BUCKETS):
        w = chart.buckets[hole.origin, bucket]
        while w != NONE:
            wait, terminal = chart.waits[w], lattice.terminals[chart.waits[w].symbol]
            if wait.symbol != HOLE and not (terminal.opens or terminal.closes):
                cost = wait.cost + hole.cost + chart.states[wait.slot].amend + info.symbol_bits
                if cost < inf:
                    _advance(chart, wait.slot, wait.origin, cost, wait.item, replacing, look, end)
            w = wait.link
    info.work += 2 * (column.end - column.begin)


@inlined
def _wait(chart: Chart, j: int, symbol: int, slot: int, k: int, cost: float) -> None:
    info = chart.info[0]
    if info.waits == len(chart.waits):
        info.full = 1
        return
    wait, bucket = chart.waits[info.waits], symbol & (BUCKETS - 1)
    wait.symbol, wait.slot, wait.cost = symbol, slot, cost
    wait.item, wait.origin, wait.link = k, chart.nodes[k].origin, chart.buckets[j, bucket]
    chart.buckets[j, bucket] = info.waits
    info.waits += 1


@inlined
def _predict(chart: Chart, j: int, look: int, opens: bool) -> int:
    """Note what each item of the column waits for. Returns the terminals that may come next."""
    column, in_hole = chart.columns[j], False
    for bucket in range(BUCKETS):
        chart.buckets[j, bucket] = NONE
    wanted = chart.symbols[START].corner if j == 0 else 0
    expected = chart.symbols[START].first if j == 0 else 0
    for k in range(column.begin, column.end):
        item = chart.nodes[k]
        if item.what & 1:
            if item.what == HOLE_NODE:
                _wait(chart, j, HOLE, NONE, k, item.cost)
                in_hole = True
            continue
        slot = item.what >> 1
        here = chart.states[slot]
        cost, step = item.cost + here.leave, item.cost + here.again
        while True:
            state = chart.states[slot]
            if step < inf and state.first & look:
                _wait(chart, j, state.symbol, slot, k, step)
                wanted |= chart.symbols[state.symbol].corner
                expected |= state.first
            slot += 1
            if slot == here.end or cost == inf:
                break
            step = cost + chart.states[slot].take
            cost += chart.states[slot].skip
    column.wanted = wanted
    if in_hole or (opens and (wanted != 0 or look == EVERYTHING)):
        wanted = expected = EVERYTHING
    column.predicted = wanted
    return int(expected)

"""Adds productions until a tree parses, each at the lowest node whose site takes it."""

from collections.abc import Generator

from evogram.evolve.parts.asking.sites import Site, Sites
from evogram.evolve.parts.tree_grammar import START, bits

type Steps = Generator[tuple[int, int], bool, bool]
"""Yields a nonterminal and a tree to cover first, and is told whether that could be done."""
MOST_REUSED = 4  # productions of other nonterminals that are tried before a new one is made


def cover(sites: Sites, file: int) -> bool:
    """It fails only if the oracle refuses the file as a sample would spell it."""
    stack, answer = [_steps(sites, START, file)], None
    while stack:
        try:
            wanted = next(stack[-1]) if answer is None else stack[-1].send(answer)
        except StopIteration as done:
            stack.pop()
            answer = done.value
        else:
            stack.append(_steps(sites, *wanted))
            answer = None
    return bool(answer)


def _steps(sites: Sites, head: int, tree: int) -> Steps:
    grammar, (construct, *children) = sites.grammar, sites.grammar.forest.nodes[tree]
    if grammar.derives(head, tree):
        return True
    if construct in grammar.volatile:
        grammar.add(head, grammar.production((construct,)))
        return True
    if sites.is_barred(head, tree):
        return False

    def below(production: int) -> list[tuple[int, int]]:
        return list(zip(grammar.productions[production][1:], children, strict=True))

    def nearest_first(productions: int) -> list[int]:
        def unparsed(production: int) -> int:
            failing = (child for n, child in below(production) if not grammar.derives(n, child))
            return sum(grammar.forest.sizes[child] for child in failing)

        return sorted(bits(productions), key=lambda p: (unparsed(p), -grammar.width[p]))

    def completes(production: int) -> Steps:
        for wanted in below(production):
            if not (yield wanted):
                return False
        return True

    for production in nearest_first(grammar.of_construct[construct] & grammar.members[head]):
        if (yield from completes(production)):
            return True
    if not sites.takes(head, tree):
        return False
    others = grammar.of_construct[construct] & grammar.live & ~grammar.members[head]
    for production in nearest_first(others)[:MOST_REUSED]:
        if (
            (head, production) not in sites.refuted
            and all(grammar.derives(*one) or sites.takes(*one) for one in below(production))
            and sites.is_sound(head, production)
        ):
            break
    else:
        production = _new_production(sites, head, tree)
    grammar.add(head, production)
    (sites.site(head, tree) or sites.own[head]).answers[tree] = is_covered = yield from completes(
        production
    )
    return is_covered


def _new_production(sites: Sites, head: int, tree: int) -> int:
    """It derives no witness. Of one that was refuted, it keeps the slots that had no fault."""
    grammar, (construct, *children) = sites.grammar, sites.grammar.forest.nodes[tree]
    fresh = [sites.within(head, tree, place) for place in range(len(children))]
    refuted = [p for p in bits(grammar.derivers(tree)) if (head, p) in sites.refuted]
    model = grammar.productions[max(refuted, key=grammar.width.__getitem__)] if refuted else ()
    kept, excluded = dict(enumerate(model[1:])), list[tuple[int, int]]()
    for witness in sites.witnesses(head, construct):
        theirs = grammar.forest.nodes[witness][1:]
        if all(grammar.derives(slot, theirs[place]) for place, slot in kept.items()):
            places = sorted(range(len(children)), key=kept.__contains__)
            place = next((at for at in places if not sites.fits(fresh[at], theirs[at])), None)
            place = _narrowed(sites, head, tree, witness, fresh) if place is None else place
            if place is not None:
                kept.pop(place, None)
                excluded.append((place, theirs[place]))
    if len(kept) == len(children):  # the witness needed that production within itself
        kept.clear()
    slots = [kept[at] if at in kept else sites.nonterminal(one) for at, one in enumerate(fresh)]
    for place, child in excluded:
        sites.note(slots[place], child)
    return grammar.production((construct, *slots))


def _narrowed(sites: Sites, head: int, tree: int, witness: int, fresh: list[Site]) -> int | None:
    """The witness's children are wrong only together: one site gets the others as a context."""
    forest = sites.grammar.forest
    for place, child in enumerate(forest.nodes[witness][1:]):
        following = forest.with_child(tree, place, child)
        if not sites.fits(sites.site(head, tree) or sites.own[head], following):
            site = fresh[place]
            contexts = site.contexts + sites.within(head, tree, place).contexts
            misfits = site.misfits | {child}
            fresh[place] = Site(site.place, contexts, dict.fromkeys(misfits, False), misfits)
            return place
        tree = following
    return None

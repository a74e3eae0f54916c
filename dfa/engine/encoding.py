"""From a sample's texts to its `Strings`. A million take seconds with `str.split` and `sorted`."""

from typing import NamedTuple

import numpy as np

from evogram.compiled import inlined, kernel
from evogram.corpus import Corpus
from evogram.dfa.engine.strings import Array, Strings, pack
from evogram.errors import InputError
from evogram.limits import MAX_ALPHABET

SPACE, NEWLINE = b" \n"
SLOTS = 1 << (2 * MAX_ALPHABET).bit_length()


class Numbered(NamedTuple):
    """Texts end to end, with each symbol as its place in `alphabet`."""

    symbols: Array
    lengths: Array
    alphabet: list[str]


class Words(NamedTuple):
    slots: Array
    """A hash table of the distinct words' numbers, plus one."""
    spans: Array
    """Where each first occurs: its first byte, and the one after its last."""


def encode(sample: Corpus) -> tuple[Strings, tuple[str, ...]]:
    """The labelled strings, and the sorted alphabet that numbers their symbols."""
    texts = [example.text for example in sample.examples if example.valid is not None]
    labels = [example.valid for example in sample.examples if example.valid is not None]
    symbols, lengths, met = (
        _number_words(texts, sample.name) if sample.tokens == "words" else _number_chars(texts)
    )
    ranks = np.argsort(sorted(range(len(met)), key=met.__getitem__)).astype(np.int32)
    starts = np.append(0, np.cumsum(lengths))
    order, gathered = sort_lines(symbols, ranks, starts, ranks)
    valid = np.array(labels).astype(np.int64)[order]
    lines = pack(gathered, lengths[order], valid, 1 - valid, max(len(met), 1))
    return _distinct(lines), tuple(sorted(met))


def sort_lines(symbols: Array, ranks: Array, starts: Array, names: Array) -> tuple[Array, Array]:
    """The lines' order by their symbols' `ranks`, and their symbols' `names` in that order."""
    order, gathered = _sort(symbols, ranks, starts), np.empty_like(symbols)
    _gather(symbols, names.astype(np.int32), starts[order], np.diff(starts)[order], gathered)
    return order, gathered


def _number_chars(texts: list[str]) -> Numbered:
    codes = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), np.int32)
    used = np.bincount(codes) > 0
    symbols = (np.cumsum(used, dtype=np.int32) - 1)[codes]
    return Numbered(symbols, np.array([*map(len, texts)]), [*map(chr, np.flatnonzero(used))])


def _number_words(texts: list[str], name: str) -> Numbered:
    text = "\n".join([*texts, ""]).encode(errors="surrogatepass")
    symbols, lengths = np.empty(len(text) // 2, np.int32), np.zeros(len(texts), np.int64)
    words = Words(np.zeros(SLOTS, np.int32), np.empty((MAX_ALPHABET + 1, 2), np.int64))
    count = _split(np.frombuffer(text, np.uint8), words, symbols, lengths)
    if count > MAX_ALPHABET:
        raise InputError(name, None, f"more than the limit of {MAX_ALPHABET:,} distinct words")
    met = [text[a:b].decode(errors="surrogatepass") for a, b in words.spans[:count].tolist()]
    return Numbered(symbols[: lengths.sum()], lengths, met)


@kernel
def _split(text: Array, words: Words, symbols: Array, lengths: Array) -> int:
    """Returns the number of distinct words."""
    count = made = line = first = code = 0
    for at in range(len(text)):
        if text[at] != SPACE and text[at] != NEWLINE:
            code = (code + text[at]) * 0x9E3779B1
            continue
        if at > first:
            slot = _slot(text, words, first, at, code >> 12)
            if not words.slots[slot]:
                words.spans[count, 0], words.spans[count, 1] = first, at
                words.slots[slot] = count = count + 1
                if count > MAX_ALPHABET:
                    break
            symbols[made] = words.slots[slot] - 1
            lengths[line] += 1
            made += 1
        line = min(line + (text[at] == NEWLINE), len(lengths) - 1)
        first, code = at + 1, 0
    return count


@inlined
def _slot(text: Array, words: Words, first: int, past: int, code: int) -> int:
    """The slot that holds a word, or the free one that is to."""
    while words.slots[code & (SLOTS - 1)]:
        span = words.spans[words.slots[code & (SLOTS - 1)] - 1]
        same = span[1] - span[0] == past - first
        for offset in range(past - first if same else 0):
            same &= text[np.uint64(span[0] + offset)] == text[np.uint64(first + offset)]
        if same:
            break
        code += 1
    return code & (SLOTS - 1)


def _sort(symbols: Array, ranks: Array, starts: Array) -> Array:
    """By as many symbols as fit in one number, and those that tie again by the next as many."""
    order, bits = np.arange(len(starts) - 1), max(len(ranks).bit_length(), 1)
    places, keys, depth = order.copy(), np.zeros_like(order), 0
    while len(places):
        lines, width = order[places], (63 - int(keys[-1]).bit_length()) // bits
        _append(keys, symbols, ranks, starts[lines] + depth, starts[lines + 1], bits, width)
        by_key = np.argsort(keys)
        order[places], keys = lines[by_key], keys[by_key]
        begins = np.diff(keys, prepend=-1, append=-1) != 0
        tied = ~(begins[:-1] & begins[1:]) & (keys % 2**bits != 0)
        places, keys, depth = places[tied], np.cumsum(begins[:-1][tied]), depth + width
    return order


@kernel
def _append(
    keys: Array, symbols: Array, ranks: Array, firsts: Array, ends: Array, bits: int, width: int
) -> None:
    for i in range(len(keys)):
        key, length = keys[i], min(ends[i] - firsts[i], width)
        for symbol in symbols[firsts[i] : firsts[i] + length]:
            key = (key << bits) + ranks[np.uint32(symbol)] + 1
        keys[i] = key << bits * (width - length)


@kernel
def _gather(symbols: Array, ranks: Array, firsts: Array, lengths: Array, gathered: Array) -> None:
    at = 0
    for i in range(len(firsts)):
        for symbol in symbols[firsts[i] : firsts[i] + lengths[i]]:
            gathered[np.uint64(at)] = ranks[np.uint32(symbol)]
            at += 1


def _distinct(lines: Strings) -> Strings:
    lengths = np.diff(lines.starts)
    is_new = (lines.shared < lengths) | (np.diff(lengths, prepend=-1) != 0)
    if is_new.all():
        return lines
    firsts = np.flatnonzero(is_new)
    accepted, rejected = (np.add.reduceat(c, firsts) for c in (lines.accepted, lines.rejected))
    return lines.subset(is_new)._replace(accepted=accepted, rejected=rejected)

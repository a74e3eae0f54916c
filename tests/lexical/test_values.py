import random

import pytest

import evogram
from evogram.corpus import Corpus, Example
from evogram.grammar.matching import Matcher
from evogram.lexical.lexer import fit_lexer
from evogram.lexical.values import values_among_words, values_in_text, with_customs

USERS = ["ann", "bob", "cy", "ann", "di", "bob", "eve", "ann", "cy", "bob", "di", "ann"]


def learned(texts, tokens="text", generations=3):
    corpus = Corpus("lines", tokens, tuple(map(Example, texts)))
    return evogram.learn(corpus, generations=generations, workers=1, track=False).grammar


def values(texts):
    return values_in_text(with_customs(fit_lexer(texts), texts), texts, guess=True)


def test_a_date_that_repeats_stands_for_any_date():
    grammar = learned([f"2026-01-0{1 + k % 2} 12:48:{10 + k} job={37 * k}" for k in range(20)])
    assert grammar.accepts("2027-03-09 01:02:03 job=5")
    assert not grammar.accepts("2027-13-09 01:02:03 job=5")


@pytest.mark.parametrize(
    ("value", "name", "other"),
    [
        ("Jan  4", "date", "Feb 28"),
        ("Mon, 4 Jan 2027", "date", "Tue, 12 Oct 2027"),
        ("04/Jan/2027", "date", "31/Dec/1999"),
        ("2027/01/04", "date", "2028/11/30"),
        ("12:00:00", "time", "23:59:59"),
        ("10.0.0.1", "ip_address", "203.0.113.9"),
        ("ann@example.org", "email_address", "b.c+d@mail.example.com"),
        ("3f2a91c", "id", "00ff00ff"),
        ("1.2.3", "version", "10.0.12"),
    ],
)
def test_what_has_a_notation_is_a_value_however_often_it_repeats(value, name, other):
    found = values([f"seen {value} ok", f"lost {value} ok"] * 2)[value]
    assert found.name == name
    assert Matcher([found.pattern]).whole(other)


def test_numbers_among_words_are_a_class():
    rng = random.Random(0)
    lines = [f"{rng.choice(['move', 'turn'])} {rng.randrange(5000)} fast" for _ in range(30)]
    grammar = learned(lines, "words")
    assert grammar.accepts("move 7 fast")
    assert not grammar.accepts("move far fast")


def test_numbers_that_are_an_alphabet_or_keywords_stay_literals():
    assert not values_among_words([f"{k} {k + 1}" for k in range(100)])
    assert not values_among_words([f"gear {k % 5}" for k in range(100)])


def test_a_field_whose_values_seldom_repeat_is_a_class():
    grammar = learned([f"[{'warn' if k % 3 else 'info'}] user={u}" for k, u in enumerate(USERS)])
    assert grammar.accepts("[info] user=zoe")
    assert not grammar.accepts("[zoe] user=bob")


def test_the_keywords_of_programs_are_no_values():
    words = ["sin", "cos", "tan", "exp", "log"]
    assert not values([f"{w}({'(' * k}x{')' * k})" for k in range(6) for w in words[k % 2 :: 2]])


def test_the_names_of_tags_are_no_values():
    assert not values([f"<{tag}>x</{tag}>" for tag in "abcde" * 2])


def test_a_version_is_no_token_where_texts_are_no_records():
    assert not values(["a==1.2.3", "b>=1.2,<2", "c[d]==1.2.3"])


def log(day, users, seed):
    rng = random.Random(seed)
    for minute in range(10, 60):
        user, number = rng.choice(users), rng.randrange(100) + 1000 * seed
        for message in (
            f"sshd[{number}]: Accepted password for {user} from 10.0.{seed}.{minute} port {number}",
            f"init[{1 + seed}]: Started session {number} of user {user}.",
            f"kernel: eth{seed} link {rng.choice(['up', 'down'])}",
        ):
            yield f"{day} 08:{minute}:00 web {message}"


def test_the_grammar_of_a_log_accepts_the_next_day():
    grammar = learned(list(log("Jan 31", sorted(set(USERS)), 0)))
    assert all(map(grammar.accepts, log("Feb  1", ["zoe", "yusuf2"], 1)))
    assert not grammar.accepts("Feb  1 08:00:00 web kernel: eth0 link")

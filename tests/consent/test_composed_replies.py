"""Replies put together from clauses of known meaning are read as meant, or lead to a question."""

import random

import pytest

from learning.consent.choices import Unclear
from learning.consent.menu import Menu
from learning.consent.plans import Item

PLACES = ["the first", "the second one", "el tercero", "la cuarta", "the 5th"]
TAKE = ["do {}", "keep {}", "save {}", "yes to {}", "I want {}", "guarda {}", "let's go with {}", "{} yes"]
DROP = ["skip {}", "drop {}", "remove {}", "leave out {}", "quita {}", "no to {}", "don't save {}", "{} no"]
ONLY = ["{}", "just {}", "only {}", "no, just {}", "solo {}", "{} only", "none except {}"]
ALL_BUT = ["all but {}", "all except {}", "todos menos {}", "yes, but drop {}", "everything apart from {}"]
JOINS = [", ", "; ", ". ", " and ", ", but ", "\n", " y "]
OPENINGS, CLOSINGS = ["", "", "ok, ", "please ", "sí, "], ["", "", ".", " please", ", thanks!", ", gracias"]
# Each changes the meaning in a way that no grammar of choices can know.
TWISTS = ["unless it is there already", "or maybe not", "and the one about tabs", "later", "if you must", "?"]


def named(numbers, total, rng):
    if numbers == [1, 2] and rng.random() < 0.5:
        return rng.choice(["the first two", "1-2", "los dos primeros"])
    words = [
        rng.choice([str(n), f"#{n}", f"el {n}", "the last" if n == total else PLACES[n - 1]]) for n in numbers
    ]
    return rng.choice([" and ", " y ", " & "]).join(words)


def compose(rng):
    """The number of items, a reply, the numbers that it saves, and the new wordings."""
    total = rng.randint(3, 6)
    first, second, *others = numbers = rng.sample(range(1, total + 1), total)
    some = sorted(numbers[: rng.randint(1, total - 2)])
    rest, edits = set(numbers) - set(some), {}
    take, drop = (rng.choice(forms).format(named(some, total, rng)) for forms in (TAKE, DROP))
    shape = rng.randrange(6)
    if shape == 0:
        clauses, meant = [rng.choice(ONLY + TAKE).format(named(some, total, rng))], set(some)
    elif shape == 1:
        clauses, meant = [rng.choice(ALL_BUT).format(named(some, total, rng))], rest
    elif shape == 2:
        clauses, meant = [take, rng.choice(DROP).format(named([numbers[-1]], total, rng))], set(some)
        rng.shuffle(clauses)
    elif shape == 3:
        clauses, meant = [drop, rng.choice(["keep the rest", "the others are fine", "guarda el resto"])], rest
    elif shape == 4:
        clauses, meant = [take, rng.choice(["skip the rest", "not the others", "quita los demás"])], set(some)
    else:
        other, meant = rng.choice(
            [
                (rng.choice(TAKE).format(second), {first, second}),
                (rng.choice(["keep the rest", "all", "the rest are fine"]), set(numbers)),
                (f"skip {second}", {first, *others}),
            ]
        )
        clauses, edits = rng.sample([f"edit {first}: New words", other], 2), {first: "New words"}
    return total, rng.choice(OPENINGS) + rng.choice(JOINS).join(clauses) + rng.choice(CLOSINGS), meant, edits


def acted_on(reply, total):
    """What code would save without asking, or None."""
    try:
        reading = Menu([Item(f"Item {number}", None) for number in range(total)]).read(reply)
    except Unclear:
        return None
    if reading.needs_a_yes:
        return None
    numbered = list(enumerate(reading.choice, 1))
    return {n for n, d in numbered if d.accepted}, {n: d.text.rstrip(".") for n, d in numbered if d.text}


@pytest.mark.parametrize("seed", range(3))
def test_the_result_is_the_meaning_or_a_question(seed):
    rng = random.Random(seed)
    cases = [compose(rng) for _ in range(1500)]
    results = [(reply, acted_on(reply, total), (meant, edits)) for total, reply, meant, edits in cases]
    assert [(reply, got) for reply, got, meant in results if got not in (None, meant)] == []
    assert sum(got is not None for _, got, _ in results) > 0.7 * len(results), "asking is no way out"


def test_a_word_that_is_not_known_is_never_dropped():
    rng = random.Random(0)
    for total, reply, _, edits in (compose(rng) for _ in range(1000)):
        words = reply.split(" ")
        words.insert(rng.randint(0, len(words)), rng.choice(TWISTS))
        assert edits or acted_on(" ".join(words), total) is None, words

"""Changes to a text that add no idea. A scorer is taught to ignore them, and tested on them."""

from collections.abc import Sequence
from string import ascii_lowercase
from typing import TypeVar

import regex
from numpy.random import Generator

T = TypeVar("T")
_LONG_WORD = regex.compile(r"\p{L}{4,}")
# Uncommon in answers, yet whole words to GloVe and MiniLM, so they are not mere unknown strings.
# They are for testing, and no model is trained on them.
RARE_WORDS = [
    "affirmative", "allegiance", "archipelago", "brigadier", "bureaucracy", "conglomerate",
    "dialect", "endowment", "espionage", "gastropod", "gubernatorial", "inception", "injunction",
    "laureate", "liaison", "libretto", "patriarch", "perennial", "ratification", "secretariat",
    "sporadic", "theological", "theorem", "tributary",
]  # fmt: skip


def pick(options: Sequence[T], random: Generator) -> T:
    """One option at random. NumPy's own `choice` would first copy them all into an array."""
    return options[int(random.integers(len(options)))]


def nonsense_string(
    random: Generator, keys: Sequence[str] = ascii_lowercase, shortest: int = 5, longest: int = 8
) -> str:
    return "".join(random.choice(list(keys), random.integers(shortest, longest + 1)))


def with_typo(text: str, random: Generator) -> str:
    """Drop, double or swap an inner letter of one word, a long one if there is any."""
    spans = [word.span() for word in _LONG_WORD.finditer(text)]
    if not spans:
        return text[:1] + text
    start, end = pick(spans, random)
    at = random.integers(start + 1, end - 1)
    this, following = text[at], text[at + 1]
    dropped, doubled, swapped = following, this + this + following, following + this
    slips = [dropped, doubled] if this == following else [dropped, doubled, swapped]
    return text[:at] + random.choice(slips) + text[at + 2 :]


def with_nonsense(text: str, random: Generator) -> str:
    """Add two strings of random letters."""
    return f"{text} {nonsense_string(random)} {nonsense_string(random)}"


def with_words(text: str, random: Generator, words: Sequence[str]) -> str:
    """Add two of the words."""
    return " ".join([text, *random.choice(words, 2, replace=False)])


def with_phrases(
    text: str, random: Generator, openings: Sequence[str], endings: Sequence[str]
) -> str:
    """Put one phrase before the text and one after it."""
    return f"{random.choice(openings)} {text} {random.choice(endings)}"

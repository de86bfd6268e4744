"""Changes to a response that add no idea, and how far they move its score."""

from collections.abc import Callable
from string import ascii_lowercase

import numpy as np
import pandas as pd
import regex
from numpy.random import Generator

from dtscore.stats.person_validity import clustered_mean
from dtscore.stats.validity import units

_OPENINGS = [
    "I guess maybe",
    "well, um, like",
    "you know, just",
    "so basically just",
    "oh and also",
]
_ENDINGS = ["or something", "I think", "and so on", "or whatever", "kind of"]
# Uncommon in answers, yet whole words to GloVe and MiniLM, so they are not mere unknown strings.
RARE_WORDS = [
    "affirmative", "allegiance", "archipelago", "brigadier", "bureaucracy", "conglomerate",
    "dialect", "endowment", "espionage", "gastropod", "gubernatorial", "inception", "injunction",
    "laureate", "liaison", "libretto", "patriarch", "perennial", "ratification", "secretariat",
    "sporadic", "theological", "theorem", "tributary",
]  # fmt: skip
_LONG_WORD = regex.compile(r"\p{L}{4,}")


def _filler(text: str, rng: Generator) -> str:
    return f"{rng.choice(_OPENINGS)} {text} {rng.choice(_ENDINGS)}"


def _typo(text: str, rng: Generator) -> str:
    """Drop, double or swap an inner letter of one word, a long one if there is any."""
    spans = [word.span() for word in _LONG_WORD.finditer(text)]
    if not spans:
        return text[:1] + text
    start, end = spans[rng.integers(len(spans))]
    at = rng.integers(start + 1, end - 1)
    this, following = text[at], text[at + 1]
    slips = [following, this + this + following, following + this]
    return text[:at] + rng.choice(slips[: 2 if this == following else 3]) + text[at + 2 :]


def _rare_words(text: str, rng: Generator) -> str:
    return " ".join([text, *rng.choice(RARE_WORDS, 2, replace=False)])


def _nonsense(text: str, rng: Generator) -> str:
    strings = ("".join(rng.choice(list(ascii_lowercase), rng.integers(5, 9))) for _ in range(2))
    return " ".join([text, *strings])


CHANGES: dict[str, Callable[[str, Generator], str]] = {
    "filler words": _filler,
    "typo": _typo,
    "rare words": _rare_words,
    "nonsense": _nonsense,
}


def altered(table: pd.DataFrame, count: int, seed: int) -> pd.DataFrame:
    """Up to `count` random rows, once under each `change`. The index points to the originals."""
    rng = np.random.default_rng(seed)
    rows = table.sample(min(count, len(table)), random_state=rng)
    return pd.concat(
        rows.assign(change=name, response=[change(text, rng) for text in rows["response"]])
        for name, change in CHANGES.items()
    )


def shift_summary(shifts: pd.DataFrame) -> pd.Series:
    """The mean signed and absolute `shift`, in rating points and in units of `sd`."""
    standard = (shifts["shift"] / shifts["sd"]).reset_index(drop=True)
    mean, low, high = clustered_mean(standard, pd.Series(units(shifts)))
    return pd.Series(
        {
            "shift": shifts["shift"].mean(),
            "absolute_shift": shifts["shift"].abs().mean(),
            "shift_sd": mean,
            "low": low,
            "high": high,
            "absolute_shift_sd": standard.abs().mean(),
        }
    )

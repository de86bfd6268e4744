"""Splitting responses into folds."""

from typing import Literal

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupKFold

from dtscore.errors import InputError, nearest, reading_option
from dtscore.features.text import twin_key

FOLDS = 5
FoldKind = Literal["random", "participant", "text"]
_UNITS = {"random": "rated responses", "participant": "participants", "text": "distinct responses"}


def fold_groups(table: pd.DataFrame, kind: FoldKind) -> np.ndarray:
    """A number per row; rows with the same number stay in one fold."""
    if kind == "random":
        return np.arange(len(table))
    if kind == "text":
        return pd.Series(map(twin_key, table["prompt"], table["response"])).factorize()[0]
    if kind != "participant":
        raise InputError(f"There are no {kind!r} folds. {nearest(kind, _UNITS)}")
    if "participant" not in table:
        raise InputError(
            "Folds by participant need a participant column. Name it with "
            f"{reading_option('participant_column')}, or choose other folds."
        )
    return table["participant"].factorize()[0]


def held_out_by(table: pd.DataFrame) -> FoldKind:
    """Participants stay together where there are enough of them; otherwise duplicates do."""
    enough = "participant" in table and table["participant"].nunique() >= FOLDS
    return "participant" if enough else "text"


def held_out_groups(table: pd.DataFrame) -> np.ndarray:
    """A number per row, for judging a scorer: rows with the same number are held out together."""
    return fold_groups(table, held_out_by(table))


def split_groups(groups: np.ndarray, n_folds: int, seed: int) -> np.ndarray:
    """Each row's fold, from 0."""
    fold_ids = np.empty(len(groups), dtype=int)
    splitter = GroupKFold(n_folds, shuffle=True, random_state=seed)
    for fold, (_, test) in enumerate(splitter.split(groups, groups=groups)):
        fold_ids[test] = fold
    return fold_ids


def check_enough(groups: np.ndarray, kind: FoldKind, needed: int, name: str) -> None:
    """Refuse a table with too few rows or groups to fill its folds."""
    if (found := len(np.unique(groups))) < needed:
        raise InputError(
            f"{name} has {found} {_UNITS[kind]}, and these folds need at least {needed}. "
            "Add data, or ask for fewer folds."
        )


def derived_seed(*numbers: int) -> int:
    """A seed of its own for each replication and fold, whatever else is run."""
    return int(np.random.SeedSequence(numbers).generate_state(1)[0] >> 1)

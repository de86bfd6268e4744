"""Studies that a scorer has not seen, assessed once and kept for the benchmarks of study_score."""

import pickle
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from dtscore.datasets import load_dataset
from dtscore.features.text import twin_key
from dtscore.scoring import load_scorer
from dtscore.scoring.projection import Points
from dtscore.scoring.scorer import Scorer
from dtscore.scoring.training import fit_scorer
from dtscore.scoring.views import views_kept_in

_PROMPT_FOLDS = 4


class Assessed(NamedTuple):
    """Rated rows with all that a scorer says of them. `seen` rows have a twin in its training."""

    rows: pd.DataFrame
    points: Points


def studies(folder: Path) -> dict[str, Assessed]:
    """Each study of ocsai-sources, by a scorer that was trained on the other seven."""
    table = _sources()
    return {
        study: _kept(folder, f"study-{study}", lambda s=study: _without(table, table["study"] == s))
        for study in sorted(table["study"].unique())
    }


def prompts(folder: Path) -> dict[str, Assessed]:
    """Each prompt, by a scorer that was trained without it and a quarter of the others."""
    table = _sources()
    by_size = table["prompt"].value_counts().index
    folds = [by_size[fold::_PROMPT_FOLDS] for fold in range(_PROMPT_FOLDS)]
    found = {}
    for number, fold in enumerate(folds):
        left_out = table["prompt"].isin(fold)
        rows, points = _kept(folder, f"prompts-{number}", lambda o=left_out: _without(table, o))
        for prompt, places in rows.groupby("prompt").indices.items():
            found[prompt] = Assessed(rows.iloc[places].reset_index(drop=True), points.take(places))
    return dict(sorted(found.items()))


def english2(folder: Path) -> Assessed:
    """The outside study, by the shipped scorer. Nothing is learned or tuned on it."""
    scorer, table = load_scorer(), load_dataset("patterson-2023-english2")
    training = load_dataset("ocsai-2023").query("split != 'test'")
    table = table.assign(study="english2", split="outside")
    return _kept(folder, f"english2-{scorer.version}", lambda: _assess(scorer, table, training))


def _sources() -> pd.DataFrame:
    table = load_dataset("ocsai-sources")
    return table.assign(participant=table["study"] + " " + table["participant"])


def _without(table: pd.DataFrame, left_out: pd.Series) -> Assessed:
    """As the shipped scorer was trained: twins merged, and none of the test split."""
    kept = table[~left_out & (table["split"] != "test")]
    merged = kept.groupby(_twins(kept)).agg(
        prompt=("prompt", "first"), response=("response", "first"), rating=("rating", "mean")
    )
    training = merged.reset_index(drop=True)
    training.attrs = table.attrs
    scorer = fit_scorer(training, scale=(1, 5), settings=load_scorer().model.settings)
    return _assess(scorer, table[left_out], training)


def _assess(scorer: Scorer, table: pd.DataFrame, training: pd.DataFrame) -> Assessed:
    table = table.reset_index(drop=True)
    assessed, points = scorer.assess_with_points(table)
    rows = table.join(assessed.drop(columns=["prompt", "response"]))
    rows.attrs = {}
    return Assessed(rows.assign(seen=np.isin(_twins(table), _twins(training))), points)


def _twins(table: pd.DataFrame) -> np.ndarray:
    return np.array(list(map(twin_key, table["prompt"], table["response"])))


def _kept(folder: Path, name: str, make: Callable[[], Assessed]) -> Assessed:
    path = folder / f"{name}.pickle"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        with views_kept_in(folder / "views.npz"):
            path.write_bytes(pickle.dumps(tuple(make())))
        print(f"Assessed {name}.", flush=True)
    return Assessed(*pickle.loads(path.read_bytes()))

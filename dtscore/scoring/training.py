"""Fitting a scorer to rated responses, and measuring the accuracy to expect of it."""

from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.cluster import KMeans

from dtscore.datasets import rater_columns
from dtscore.datasets.options import Reading, ReadOptions
from dtscore.datasets.sources import Source
from dtscore.features.encoder import MINILM, normalize
from dtscore.features.prompts import prompt_key
from dtscore.modeling.folds import held_out_by, held_out_groups
from dtscore.scoring.batching import evenly_spaced
from dtscore.scoring.kernel import Targets
from dtscore.scoring.known_tasks import default_encoder, find_task
from dtscore.scoring.non_answers import NonAnswerModel
from dtscore.scoring.rating_model import Estimates, HeldOut, RatingModel
from dtscore.scoring.scorer import (
    FAMILIARITY,
    Scorer,
    detectors,
    encoder_check,
)
from dtscore.scoring.settings import Settings
from dtscore.scoring.task import USES, Task
from dtscore.scoring.training_rows import IN_AUDIT, training_table
from dtscore.stats.intervals import Calibrator
from dtscore.stats.metrics import accuracy, rmse, within_prompt_r

_FEWEST_IN_AUDIT = 20
_UNFAMILIAR_SHARE = 0.05
_CLUSTERINGS, _CATEGORIES, _CATEGORY_AXES = 8, 40, 64
_FEWEST_PER_CATEGORY, _MOST_TO_CLUSTER = 4, 20_000


def train(
    source: Source, *, encoder: str | None = None, reading: Reading = None, task: str = "uses"
) -> Scorer:
    """Fit a scorer to rated responses, on the scale of their ratings.

    `task` is the name of the task, or its question. The language is one of the reading options.
    """
    return fit_as_asked(training_table(source, reading), encoder, ReadOptions.of(reading), task)


def fit_as_asked(
    table: pd.DataFrame, encoder: str | None, reading: ReadOptions, task: str
) -> Scorer:
    """`fit_scorer` with the encoder and settings that suit a user's task and language."""
    encoder = encoder or default_encoder(reading.language)
    return fit_scorer(table, encoder, reading.scale, task=find_task(task, reading.language))


def fit_scorer(
    table: pd.DataFrame,
    encoder: str = MINILM,
    scale: tuple[float, float] | None = None,
    *,
    task: Task = USES,
    settings: Settings | None = None,
    studies: ArrayLike | None = None,
    weights: ArrayLike | None = None,
) -> Scorer:
    """Fit every part. The scale, unless given, is the range that the raters used.

    `studies` labels each row, so that no study's severity is learned. A row with twice the
    `weights` counts as if it had been rated twice.
    """
    encoder = str(Path(encoder).resolve()) if Path(encoder).is_dir() else encoder
    given = table[["rating", *rater_columns(table)]]
    scale = scale or (given.min(axis=None), given.max(axis=None))
    targets = Targets(
        table["rating"].to_numpy(float),
        held_out_groups(table),
        None if studies is None else pd.factorize(np.asarray(studies))[0],
        None if weights is None else np.asarray(weights, dtype=float),
    )
    model, held_out = RatingModel.fit(table, targets, scale, encoder, task, settings or Settings())
    known = held_out.without_group

    def calibrated(estimates: Estimates) -> Calibrator:
        errors = estimates.scores - held_out.ratings
        return Calibrator.fit(detectors(estimates), errors, targets.groups)

    return Scorer(
        about=_about(table, held_out),
        model=model,
        known_prompts=calibrated(known),
        new_prompts=calibrated(held_out.without_prompt),
        non_answers=NonAnswerModel.fit(model, table, known.wording),
        categories=_categories(known.points.near),
        usual_familiarity=float(np.quantile(known.signals[:, FAMILIARITY], _UNFAMILIAR_SHARE)),
        encoder_check=encoder_check(encoder),
    )


def _about(table: pd.DataFrame, held_out: HeldOut) -> dict[str, Any]:
    source, scores = table.attrs["source"], held_out.without_group.scores
    rows = table.assign(rating=held_out.ratings, score=scores)
    # The other rated rows of a reviewed file were chosen, so only its audit is like the rest.
    by_audit = IN_AUDIT in rows and rows[IN_AUDIT].sum() >= _FEWEST_IN_AUDIT
    if by_audit:
        rows = rows[rows[IN_AUDIT]].drop(columns="participant", errors="ignore")
    prompts = rows["prompt"].map(prompt_key)
    return {
        "trained_on": source["name"],
        "credit": source["credit"],
        "sample": source["sample"],
        "responses": len(table),
        "held_out": "participants" if held_out_by(table) == "participant" else "responses",
        "judged_on": "audit" if by_audit else "chosen rows" if IN_AUDIT in rows else "all rows",
        "judged": len(rows),
        **accuracy(rows["score"], rows),
        "r_within_prompts": within_prompt_r(rows["score"], rows["rating"], prompts),
        "rmse_of_mean": rmse(held_out.ratings.mean(), rows["rating"]),
        "dtscore": version("dtscore"),
    }


def _categories(points: np.ndarray) -> np.ndarray:
    """Clusterings x categories x directions. All prompts share them, since their own part is gone.

    Where one clustering draws its borders is partly chance, so there are several, as with raters.
    """
    sample = points[evenly_spaced(len(points), _MOST_TO_CLUSTER)]
    sample = np.unique(sample, axis=0).astype(np.float32)
    _, axes = np.linalg.eigh(sample.T @ sample)
    leading_axes = axes[:, -_CATEGORY_AXES:]
    ideas = normalize(sample @ leading_axes)
    count = min(_CATEGORIES, len(sample) // _FEWEST_PER_CATEGORY + 1)
    clusterings = [KMeans(count, random_state=seed).fit(ideas) for seed in range(_CLUSTERINGS)]
    centres = normalize(np.array([each.cluster_centers_ for each in clusterings]))
    return (centres @ leading_axes.T).astype(np.float16)

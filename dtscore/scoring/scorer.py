"""A trained scorer: ratings with intervals, non-answers and the categories of ideas."""

from dataclasses import dataclass
from functools import cache, cached_property
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.utils import gen_batches
from tqdm import tqdm

from dtscore.datasets import load_dataset, rater_columns
from dtscore.datasets.options import Reading, ReadOptions
from dtscore.datasets.sources import Source
from dtscore.errors import InputError
from dtscore.features.encoder import MINILM, embed, normalize
from dtscore.features.text import twin_key
from dtscore.scoring.kernel import SIGNALS
from dtscore.scoring.model_file import checksum, read_model, write_model
from dtscore.scoring.non_answers import NonAnswerModel
from dtscore.scoring.regressor import FEWEST_GROUPS, Estimates, RatingModel
from dtscore.scoring.views import plain_prompt
from dtscore.stats.intervals import ExpectedError, conformal_factor, conformal_interval
from dtscore.stats.metrics import accuracy, correlation

SHIPPED_TRAINING_SET = "ocsai-2023"
FEWEST_RATED, MOST_RATED = 50, 200_000
_SORTINGS, _CATEGORIES, _CATEGORY_AXES = 8, 40, 64
_NEAREST = SIGNALS.index("nearest_idea")
_TEST_SENTENCE = "hold a door open"


@dataclass(frozen=True)
class Uncertainty:
    """The error to expect, and the multiple of it that makes a 90% interval."""

    expected: ExpectedError
    factor: float

    @classmethod
    def fit(cls, held_out: Estimates, ratings: np.ndarray) -> Self:
        detectors, errors = np.c_[held_out.scores, held_out.signals], held_out.scores - ratings
        expected = ExpectedError.fit(detectors, errors)
        return cls(expected, conformal_factor(errors, expected.predict(detectors)))

    def __call__(self, estimates: Estimates, scale: np.ndarray) -> np.ndarray:
        """Three rows: the expected error, and the low and high ends."""
        detectors = np.c_[estimates.scores, estimates.signals][:, : len(self.expected.knots)]
        expected = self.expected.predict(detectors)
        ends = conformal_interval(estimates.scores, expected, self.factor, (scale[0], scale[1]))
        return np.array([expected, *ends])


@dataclass(frozen=True)
class Scorer:
    """What `dtscore train` saves. `about` says what it was trained on, and how accurate it is."""

    about: dict[str, Any]
    model: RatingModel
    known_prompts: Uncertainty
    new_prompts: Uncertainty
    non_answers: NonAnswerModel
    categories: np.ndarray
    usual_nearness: float  # 95% of the training responses have a neighbour as near as this
    encoder_check: np.ndarray

    def __repr__(self) -> str:
        return f"<Scorer {self.version}, trained on {self.about['trained_on']}>"

    @cached_property
    def version(self) -> str:
        """A fingerprint of all that the model holds."""
        return checksum(self)[:10]

    @property
    def description(self) -> str:
        """Which model this is, and what it is for."""
        name, (lowest, highest) = self.about["trained_on"], self.model.scale
        purpose = ", for alternate uses in English" if name == SHIPPED_TRAINING_SET else ""
        return (
            f"Model {self.version}{purpose}: trained on {self.about['responses']:,} responses of "
            f"{name}, on a scale of {lowest:g} to {highest:g}."
        )

    @property
    def accuracy(self) -> str:
        """How well it predicted the ratings of responses that it had not seen."""
        about = self.about
        person = "" if np.isnan(about["r_person"]) else f", {about['r_person']:.3f} per person"
        return (
            f"With {about['held_out']} held out, r = {about['r_response']:.3f} per response"
            f"{person} and {about['r_within_prompts']:.3f} within a prompt. The RMSE is "
            f"{about['rmse']:.3f}, against {about['rmse_of_mean']:.3f} for always giving the mean."
        )

    def save(self, path: str | Path) -> None:
        write_model(self, path)

    def assess(self, table: pd.DataFrame) -> pd.DataFrame:
        """All that the scorer can say of each row's `prompt` and `response`."""
        found = embed([_TEST_SENTENCE], self.model.encoder)[0]
        if found.shape != self.encoder_check.shape or found @ self.encoder_check < 0.999:
            raise InputError(
                f"The encoder {self.model.encoder} is not the one that this model was trained "
                "with. Restore that version of it, or train the model again."
            )
        pairs = table[["prompt", "response"]]
        distinct = pairs.drop_duplicates()
        chunks = list(gen_batches(len(distinct), 10_000))
        progress = tqdm(chunks, "Scoring", leave=False, delay=3, disable=None)
        assessed = pd.concat(self._assess(distinct[rows]) for rows in progress)
        return pairs.merge(assessed, how="left").set_axis(table.index)

    def _assess(self, table: pd.DataFrame) -> pd.DataFrame:
        estimates, scale = self.model.estimate(table), self.model.scale
        expected, low, high = np.where(
            estimates.known,
            self.known_prompts(estimates, scale),
            self.new_prompts(estimates, scale),
        )
        suspicion, reasons = self.non_answers.judge(table, estimates.wording)
        near = estimates.points.near.astype(float)
        return table.assign(
            originality=estimates.scores,
            originality_low=low,
            originality_high=high,
            expected_error=expected,
            known_prompt=estimates.known,
            unfamiliar=estimates.signals[:, _NEAREST] < self.usual_nearness,
            suspicion=suspicion,
            non_answer=reasons,
            **{
                f"category{n}": (near @ each.T).argmax(axis=1)
                for n, each in enumerate(self.categories)
            },
        )


def train(source: Source, *, encoder: str = MINILM, reading: Reading = None) -> Scorer:
    """Fit a scorer to rated responses, on the scale of their ratings."""
    return fit_scorer(training_table(source, reading), encoder, ReadOptions.of(reading).scale)


def training_table(source: Source, reading: Reading = None) -> pd.DataFrame:
    """The rated responses, without the benchmark's test split."""
    table = load_dataset(source, reading)
    about = table.attrs["source"]
    if about["name"] == SHIPPED_TRAINING_SET and "split" in table:
        table = table[table["split"] != "test"].reset_index(drop=True)
        about["notes"].append(f"Left out the test split, which leaves {len(table):,} responses.")
    # Among a few responses, a held-out estimate gives away the rating that was held out.
    if (distinct := len(set(map(twin_key, table["prompt"], table["response"])))) < FEWEST_RATED:
        raise InputError(
            f"{about['name']} has {distinct} distinct rated responses, and training needs at "
            f"least {FEWEST_RATED}. With fewer, use `dtscore score` and rate its audit."
        )
    if len(table) > MOST_RATED:
        raise InputError(
            f"{about['name']} has {len(table):,} rated responses, and training takes at most "
            f"{MOST_RATED:,}. Train on a sample of the participants."
        )
    table.attrs["source"] = about
    return table


def fit_scorer(
    table: pd.DataFrame, encoder: str = MINILM, scale: tuple[float, float] | None = None
) -> Scorer:
    """Fit every part. The scale, unless given, is the range that the raters used."""
    encoder = str(Path(encoder).resolve()) if Path(encoder).is_dir() else encoder
    ratings, given = table["rating"].to_numpy(float), table[["rating", *rater_columns(table)]]
    scale = scale or (given.min(axis=None), given.max(axis=None))
    model, known, new = RatingModel.fit(table, ratings, encoder, scale)
    source = table.attrs["source"]
    people = table["participant"].nunique() if "participant" in table else 0
    about = {
        "trained_on": source["name"],
        "credit": source["credit"],
        "sample": source["sample"],
        "responses": len(table),
        "held_out": "participants" if people >= FEWEST_GROUPS else "responses",
        **accuracy(known.scores, table),
        "r_within_prompts": within_prompt_r(known.scores, table),
        "rmse_of_mean": model.spread,
        "dtscore": version("dtscore"),
    }
    return Scorer(
        about,
        model,
        Uncertainty.fit(known, ratings),
        Uncertainty.fit(new, ratings),
        NonAnswerModel.fit(model, table, known.wording),
        _categories(known.points.near),
        float(np.quantile(known.signals[:, _NEAREST], 0.05)),
        embed([_TEST_SENTENCE], encoder)[0],
    )


def load_scorer(path: str | Path | None = None) -> Scorer:
    """A model that `dtscore train` saved or, without a path, the shipped one."""
    return read_model(Scorer, path) if path else _shipped()


def within_prompt_r(predicted: np.ndarray, table: pd.DataFrame) -> float:
    """The mean of each prompt's r, which knowing only the prompts' means cannot raise."""
    rows = table.assign(predicted=predicted).groupby(table["prompt"].map(plain_prompt))
    return float(rows.apply(lambda each: correlation(each["predicted"], each["rating"])).mean())


@cache
def _shipped() -> Scorer:
    return read_model(Scorer, str(files("dtscore.scoring") / "aut-english.npz"))


def _categories(points: np.ndarray) -> np.ndarray:
    """Sortings x categories x directions. All prompts share them, since their own part is gone.

    Where one clustering draws its borders is partly chance, so there are several, as with raters.
    """
    sample = np.unique(points[:: -(-len(points) // 20_000)], axis=0).astype(np.float32)
    axes = np.linalg.eigh(sample.T @ sample)[1][:, -_CATEGORY_AXES:]
    ideas, count = normalize(sample @ axes), min(_CATEGORIES, len(sample) // 4 + 1)
    sortings = [KMeans(count, random_state=seed).fit(ideas) for seed in range(_SORTINGS)]
    return (normalize(np.array([each.cluster_centers_ for each in sortings])) @ axes.T).astype(
        np.float16
    )

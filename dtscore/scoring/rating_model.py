"""The rating model: a kernel estimate, corrected by what the nearest rated responses say."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from dtscore.features.prompts import plain_prompt, prompt_key
from dtscore.features.text import clean_text
from dtscore.scoring.characters import character_features, count_ngrams, inverse_frequencies
from dtscore.scoring.correction import Correction
from dtscore.scoring.kernel import Inputs, KernelModel, Targets
from dtscore.scoring.projection import Points, Projection
from dtscore.scoring.settings import Settings
from dtscore.scoring.spelling import Speller
from dtscore.scoring.task import Task
from dtscore.scoring.views import Views, read_views

NEW_PROMPT = -1
_MOST_PROMPT_WORDS = 30  # a longer prompt would crowd the response out of the encoder


class Estimates(NamedTuple):
    """Predicted ratings, with what they rest on."""

    scores: np.ndarray
    signals: np.ndarray  # the kernel's SIGNALS, then the two measures
    known: np.ndarray  # whether the model was trained on the row's prompt
    points: Points
    wording: np.ndarray  # the views that show whether a response makes sense


class HeldOut(NamedTuple):
    """Estimates for the training rows, and the ratings that they estimate."""

    without_group: Estimates
    without_prompt: Estimates
    ratings: np.ndarray  # less their study's level, if there are studies


@dataclass(frozen=True)
class Reader:
    """Turns a table's prompts and responses into prompt numbers and views."""

    encoder: str
    task: Task
    prompts: list[str]  # those of the training responses
    speller: Speller | None = None

    def texts(self, table: pd.DataFrame) -> list[str]:
        """The responses as the model reads them."""
        return list(map(self.speller.mend if self.speller else clean_text, table["response"]))

    def prompt_numbers(self, table: pd.DataFrame) -> np.ndarray:
        """The place of each row's prompt among the known ones, or NEW_PROMPT."""
        places = {prompt_key(prompt): place for place, prompt in enumerate(self.prompts)}
        for other_name, prompt in self.task.prompt_keys.items():
            places.setdefault(other_name, places.get(prompt, NEW_PROMPT))
        codes, distinct = table["prompt"].factorize()
        numbers = [
            # A model of format 1 has only the start of a long prompt.
            places.get(prompt_key(prompt), places.get(prompt_key(_start(prompt)), NEW_PROMPT))
            for prompt in distinct.astype(str)
        ]
        return np.array(numbers, dtype=np.int32)[codes]

    def views(self, table: pd.DataFrame) -> Views:
        """A known prompt is spelled as it was in training."""
        new = {prompt: _start(str(prompt)) for prompt in table["prompt"].unique()}
        known = [" ".join(prompt.split()[:_MOST_PROMPT_WORDS]) for prompt in self.prompts]
        spelled = [
            new[prompt] if number == NEW_PROMPT else known[number]
            for prompt, number in zip(table["prompt"], self.prompt_numbers(table), strict=True)
        ]
        return read_views(spelled, self.texts(table), self.encoder, self.task)


@dataclass(frozen=True)
class RatingModel:
    """All that is needed to predict a rating."""

    encoder: str
    task: Task
    settings: Settings
    prompts: list[str]
    mean: float
    spread: float
    scale: np.ndarray  # the lowest and the highest rating
    projection: Projection
    character_idf: np.ndarray  # empty if the settings leave the character n-grams out
    kernels: list[KernelModel]
    correction: Correction
    speller: Speller | None

    @classmethod
    def fit(
        cls,
        table: pd.DataFrame,
        targets: Targets,
        scale: ArrayLike,
        encoder: str,
        task: Task,
        settings: Settings,
    ) -> tuple[Self, HeldOut]:
        """The model for ratings on their own scale, and its held-out estimates of them."""
        spellings = sorted(plain_prompt(str(prompt)) for prompt in table["prompt"].unique())
        prompts = list({prompt_key(prompt): prompt for prompt in spellings}.values())
        speller = Speller.fit(table["response"], encoder) if settings.mend_spelling else None
        reader = Reader(encoder, task, prompts, speller)
        views, numbers = reader.views(table), reader.prompt_numbers(table)
        projection = Projection.fit(views, settings)
        points, measures, wording = projection.transform(views), views.measures, views.wording
        del views  # the kernels need the memory
        idf = np.empty(0, np.float16)
        if settings.character_variance:
            idf = inverse_frequencies(count_ngrams(reader.texts(table), settings.ngram_lengths))
        inputs = Inputs(points, numbers, _characters(reader, table, numbers, idf, settings))

        mean, spread = float(targets.ratings.mean()), float(targets.ratings.std()) or 1.0
        standardised = targets._replace(ratings=(targets.ratings - mean) / spread)
        shares = _shares(targets.groups, settings.most_per_kernel)
        fits = [KernelModel.fit(inputs.take(r), standardised.take(r), settings) for r in shares]
        kernels, known, new = zip(*fits, strict=True)
        table_order = np.argsort(np.concatenate(shares))
        signals = np.hstack([np.vstack(known)[table_order], measures])
        general_signals = np.vstack(new)[table_order]
        ratings = np.concatenate([kernel.ratings for kernel in kernels])[table_order].astype(float)
        correction, shifts = Correction.fit(signals, ratings - signals[:, 0], targets.groups)

        ends = np.asarray(scale, dtype=float)
        model = cls(
            *(encoder, task, settings, prompts, mean, spread, ends),
            *(projection, idf, list(kernels), correction, speller),
        )
        all_known = np.ones(len(table), dtype=bool)
        known_scores = model._on_scale(signals[:, 0] + shifts)
        new_scores = model._on_scale(general_signals[:, 0])
        return model, HeldOut(
            Estimates(known_scores, signals, all_known, points, wording),
            Estimates(new_scores, general_signals, ~all_known, points, wording),
            targets.ratings if targets.studies is None else mean + spread * ratings,
        )

    @property
    def reader(self) -> Reader:
        return Reader(self.encoder, self.task, self.prompts, self.speller)

    def estimate(self, table: pd.DataFrame) -> Estimates:
        """Estimates for the `prompt` and `response` of each row, whatever the other rows are."""
        views, prompts = self.reader.views(table), self.reader.prompt_numbers(table)
        points, known = self.projection.transform(views), prompts != NEW_PROMPT
        characters = _characters(self.reader, table, prompts, self.character_idf, self.settings)
        inputs = Inputs(points, prompts, characters)
        per_kernel = np.array([kernel.signals(inputs, self.settings) for kernel in self.kernels])
        # A kernel whose share of the rows lacks a prompt is asked only if all of them lack it.
        asked = np.array([np.isin(prompts, kernel.prompts) | ~known for kernel in self.kernels])
        weights = np.broadcast_to(asked[..., None], per_kernel.shape)
        signals = np.hstack([np.average(per_kernel, axis=0, weights=weights), views.measures])
        standardised = signals[:, 0] + np.where(known, self.correction(signals), 0)
        return Estimates(self._on_scale(standardised), signals, known, points, views.wording)

    def _on_scale(self, standardised: np.ndarray) -> np.ndarray:
        return np.clip(self.mean + self.spread * standardised, *self.scale)


def _start(prompt: str) -> str:
    return " ".join(plain_prompt(prompt).split()[:_MOST_PROMPT_WORDS])


def _characters(
    reader: Reader, table: pd.DataFrame, prompts: np.ndarray, idf: np.ndarray, settings: Settings
) -> sparse.csr_array:
    if not settings.character_variance:
        return sparse.csr_array((len(table), 0))
    ngrams = count_ngrams(reader.texts(table), settings.ngram_lengths)
    return character_features(ngrams, idf, prompts, settings)


def _shares(groups: np.ndarray, most: int) -> list[np.ndarray]:
    """The rows of each kernel, in an order that says nothing of the file's or of who said what."""
    random = np.random.default_rng(0)
    shuffled_groups = random.permutation(groups.max() + 1)[groups]
    by_group = np.argsort(shuffled_groups, kind="stable")
    shares = np.array_split(by_group, math.ceil(len(groups) / most))
    return [random.permutation(rows) for rows in shares]

"""What the studies share: a grid of spaces, learners and feature sets, fitted on splits of data."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from itertools import product
from typing import Any, Literal

import numpy as np
import pandas as pd
from sklearn.pipeline import FeatureUnion

from dtscore.compute.store import Task, run_tasks
from dtscore.datasets import load_datasets
from dtscore.errors import InputError
from dtscore.features.spaces import DEMO_SPACE, Space, load_space, space_name
from dtscore.features.transformers import FEATURE_SETS, Composition, feature_set, prompt_vectors
from dtscore.modeling.fitting import Fit, tune_and_predict
from dtscore.modeling.folds import FoldKind
from dtscore.modeling.learners import PAPER_TREES, Learner, load_learner
from dtscore.modeling.search import Search

TEXT = ["prompt", "response"]


@dataclass(frozen=True, eq=False)
class Split:
    """Rows to learn from (with a `group` for the inner folds) and rows to predict."""

    labels: dict[str, Any]
    train: pd.DataFrame
    test: pd.DataFrame
    seed: int
    vocabulary_of: tuple[str, ...]  # the data sets whose words the fit needs

    @cached_property
    def questions(self) -> pd.DataFrame:
        """All that a fit may see of the test rows."""
        return self.test[TEXT]


@dataclass(frozen=True, eq=False)
class Case:
    """One learner and feature set on one split."""

    labels: dict[str, Any]
    learner: Learner
    features: FeatureUnion
    split: Split


@dataclass(frozen=True, eq=False)
class Design(ABC):
    """What to compare. Making one loads and fits nothing.

    `datasets` are catalogue names or paths, or tidy tables by name.
    """

    datasets: Sequence[str] | Mapping[str, pd.DataFrame]
    _: KW_ONLY
    reading: Mapping[str, Any] = field(default_factory=dict)
    space: str | Space | Sequence[str | Space] = DEMO_SPACE
    learners: Sequence[str | Learner] = ("forest", "xgboost", "svr")
    feature_sets: Sequence[str] = tuple(FEATURE_SETS)
    embedding: Composition = "sum"
    pca_share: float = 0.5
    folds: FoldKind = "random"
    inner_folds: int = 3
    search: Literal["fast", "exact"] = "fast"
    budget: int = 20
    trees: int = PAPER_TREES
    seed: int = 1

    def __post_init__(self) -> None:
        for name in self.feature_sets:
            feature_set(name)
        for what, names in {
            "learners": [learner.name for learner in self.resolved_learners],
            "feature_sets": list(self.feature_sets),
            "space": [space_name(space) for space in self.spaces],
        }.items():
            if not names or len(set(names)) < len(names) or "constant" in names:
                raise InputError(f"`{what}` must name one or more, each once; it names {names}.")
        if not self.datasets:
            raise InputError("`datasets` must name at least one data set.")
        if self.inner_folds < 2:
            raise InputError("`inner_folds` must be 2 or more.")
        if not 0 < self.pca_share <= 1:
            raise InputError(f"`pca_share` is {self.pca_share}; it must be above 0 and at most 1.")
        if self.seed < 0:
            raise InputError("`seed` must be 0 or more.")

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        if isinstance(self.datasets, Mapping):
            return dict(self.datasets)
        return load_datasets(self.datasets, dict(self.reading))

    @cached_property
    def resolved_learners(self) -> list[Learner]:
        return [load_learner(learner, self.trees) for learner in self.learners]

    @property
    def spaces(self) -> list[str | Space]:
        return [self.space] if isinstance(self.space, str | Space) else list(self.space)

    @property
    def space_files(self) -> dict[str, str]:
        """The hash of each vector file."""
        return {name: sha for s in self.spaces for name, sha in load_space(s).files.items()}

    @property
    def size(self) -> int:
        """The number of tuned fits, known before anything is downloaded."""
        return self._n_splits() * len(self.spaces) * len(self.learners) * len(self.feature_sets)

    @abstractmethod
    def _n_splits(self) -> int: ...

    @abstractmethod
    def splits(self) -> Iterator[Split]: ...

    @cached_property
    def cases(self) -> list[Case]:
        splits = list(self.splits())
        features = {
            names: self._feature_sets(names) for names in {split.vocabulary_of for split in splits}
        }
        return [
            Case(
                {"space": space, "learner": learner.name, "feature_set": name, **split.labels},
                learner,
                transformer,
                split,
            )
            for split, learner in product(splits, self.resolved_learners)
            for (space, name), transformer in features[split.vocabulary_of].items()
        ]

    def _feature_sets(
        self, datasets: tuple[str, ...], also: pd.DataFrame | None = None
    ) -> dict[tuple[str, str], FeatureUnion]:
        """By space and name, each with the vectors of just these data sets' words."""
        rows = pd.concat([*(self.tables[name][TEXT] for name in datasets), also])
        share = self.pca_share if self.embedding == "pca" else 0.5  # unused, so not in the key
        sets = {}
        for source in self.spaces:
            space = load_space(source).subset(np.ravel(rows))
            if set(self.feature_sets) != {"meta"}:
                prompt_vectors(space, rows["prompt"])  # refuse an unknown prompt before any fit
            for name in self.feature_sets:
                sets[space.name, name] = feature_set(name, space, self.embedding, share)
        return sets

    def tasks(self) -> list[Task]:
        search = Search(self.search, self.budget, self.inner_folds)
        return [
            Task(tune_and_predict, c.learner, c.features, s.train, s.questions, search, s.seed)
            for c in self.cases
            for s in [c.split]
        ]

    def fits(self) -> list[Fit]:
        """One fit for each of `cases`, from the store or else computed."""
        return run_tasks(self.tasks(), "Tuning and fitting")

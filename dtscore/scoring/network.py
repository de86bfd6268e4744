"""A neural network with one hidden layer, as plain arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np


@dataclass(frozen=True)
class Network:
    hidden_weights: np.ndarray
    hidden_biases: np.ndarray
    weights: np.ndarray
    bias: float

    @classmethod
    def mean_of(cls, fitted: Sequence[Any]) -> Self:
        """One wide network whose output is the mean of several of scikit-learn's."""
        return cls(
            np.hstack([each.coefs_[0] for each in fitted]).astype(np.float16),
            np.hstack([each.intercepts_[0] for each in fitted]),
            np.hstack([each.coefs_[1][:, 0] for each in fitted]) / len(fitted),
            float(np.mean([each.intercepts_[1] for each in fitted])),
        )

    def __call__(self, columns: np.ndarray) -> np.ndarray:
        """The output for each row; for a classifier, the log odds."""
        hidden = np.maximum(columns @ self.hidden_weights.astype(float) + self.hidden_biases, 0)
        return hidden @ self.weights + self.bias

"""What every encoder offers, whichever back end runs it."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

INNER_DEPTHS = (3 / 6, 5 / 6)  # the inner layers that are read, as shares of all layers
_BATCH_TOKENS = 384  # larger batches no longer fit a core's cache, and are slower


class Batch(NamedTuple):
    """What an encoder makes of texts with the same number of tokens."""

    rows: list[int]  # their positions among the texts
    sentences: np.ndarray  # texts x width, of unit length
    layers: list[np.ndarray]  # texts x tokens x width, per inner layer; none without layers
    tokens: np.ndarray | None  # texts x tokens x width, after the last layer


class Encoder(ABC):
    """A frozen sentence encoder. Nothing is read or downloaded until it is needed."""

    name: str

    @abstractmethod
    def is_cached(self) -> bool:
        """Whether the encoder can be used without a download."""

    @abstractmethod
    def token_ids(self, text: str) -> list[int]:
        """The tokens that the encoder reads, with its start and end marks."""

    @abstractmethod
    def vocabulary(self) -> list[str]:
        """The tokenizer's tokens, in the order of their ids."""

    @abstractmethod
    def encode(self, texts: Sequence[str]) -> Iterator[Batch]:
        """Every text once, in batches of equal length, so that no time goes into padding."""

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """One float32 row of unit length per text."""
        if len(texts) == 0:
            return self.embed([""])[:0]  # no rows, but the encoder's width
        rows, sentences = [], []
        for batch in self.encode(texts):
            rows += batch.rows
            sentences.append(batch.sentences)
        return np.vstack(sentences)[np.argsort(rows)]


def inner_layers(depth: int) -> list[int]:
    """The layers whose outputs a Batch holds, counted from 1.

    >>> inner_layers(6), inner_layers(12)
    ([3, 5], [6, 10])
    """
    return [round(share * depth) for share in INNER_DEPTHS]


def equal_length_batches(tokens: Sequence[Sequence[int]]) -> list[list[int]]:
    """The positions of the texts, a few with the same number of tokens at a time."""
    by_length = defaultdict(list)
    for row, ids in enumerate(tokens):
        by_length[len(ids)].append(row)
    batches = []
    for length, rows in by_length.items():
        size = max(_BATCH_TOKENS // max(length, 1), 1)
        batches += [rows[start : start + size] for start in range(0, len(rows), size)]
    return batches


def normalize(vectors: np.ndarray) -> np.ndarray:
    """The vectors along the last axis, at unit length."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)

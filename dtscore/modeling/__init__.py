"""Learners, their tuning, folds and nested resampling."""

from functools import partial

from dtscore.moved import moved_name

__getattr__ = partial(moved_name, __name__)

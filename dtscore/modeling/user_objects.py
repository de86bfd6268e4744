"""A user's own learner or feature, named as `module:object`."""

import importlib
import sys
from pathlib import Path
from typing import Any

import cloudpickle

from dtscore.compute.fingerprint import is_library
from dtscore.errors import InputError


def import_object(source: str, kind: str) -> Any:
    """The object, from a file in the working folder or an installed module."""
    module_name, _, attribute = source.partition(":")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        module = importlib.import_module(module_name)
        found = getattr(module, attribute)
    except (ImportError, AttributeError, SyntaxError, ValueError) as error:
        raise InputError(f"The {kind} {source!r} cannot be loaded: {error}.") from error
    if not is_library(module_name):
        cloudpickle.register_pickle_by_value(module)  # workers have no copy of the user's file
    return found

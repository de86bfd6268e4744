"""A hash of values together with the code behind them, the same in every process.

Installed libraries count by name and version. dtscore's code and the user's, in a file or a
notebook, count by their compiled form and by every global they refer to, so a new comment changes
nothing and a changed helper does.
"""

import hashlib
import inspect
import io
import pickle
import sys
import sysconfig
from functools import cache, cached_property
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import pandas as pd
import regex
from scipy.stats.distributions import rv_continuous, rv_discrete, rv_frozen

# These fetch vectors, which count by value, or word a refusal. Neither changes a result.
_BY_NAME_ALONE = {
    "dtscore.features.spaces.load_space",
    "dtscore.errors.InputError",
    "dtscore.errors.nearest",
    "dtscore.errors.option",
    "dtscore.errors.reading_option",
}


def fingerprint(value: object) -> str:
    buffer = io.BytesIO()
    _Describer(buffer).dump(value)
    return hashlib.sha256(buffer.getbuffer()).hexdigest()


@cache
def is_library(module_name: str) -> bool:
    """Whether a module is part of Python or of an installed package other than dtscore."""
    if module_name.partition(".")[0] in ("dtscore", "__main__") or module_name not in sys.modules:
        return False
    file = Path(getattr(sys.modules[module_name], "__file__", None) or "")
    installed = not {"site-packages", "dist-packages"}.isdisjoint(file.parts)
    return file.suffix != ".py" or installed or file.is_relative_to(sysconfig.get_path("stdlib"))


class _Describer(pickle.Pickler):
    def __init__(self, buffer: io.BytesIO) -> None:
        super().__init__(buffer, protocol=4)
        self.fast = True  # no memo: equal values must give equal bytes, shared or not
        self.described: list[object] = []

    def persistent_id(self, value: Any) -> object:
        """Stand-ins for what pickle would write unstably, or by name alone."""
        if type(value) in (str, int, float, tuple, list, dict, bytes):
            return None
        if isinstance(value, pd.DataFrame | pd.Series):
            return _table(value)
        if isinstance(value, set | frozenset):
            return sorted(map(fingerprint, value))
        if isinstance(value, rv_frozen):
            return value.dist, value.args, value.kwds
        if isinstance(value, rv_continuous | rv_discrete):  # holds the global random state
            return type(value), getattr(value, "xk", None), getattr(value, "pk", None)
        if isinstance(value, regex.Pattern):
            return value.pattern, value.flags
        if isinstance(value, CodeType):
            return value.co_code, value.co_consts, value.co_names, value.co_varnames
        if isinstance(value, property):
            return [value.fget]
        if isinstance(value, cached_property):
            return [value.func]
        if isinstance(value, ModuleType):
            return _versioned(value.__name__, "")
        if isinstance(value, type):
            return self._code(value)
        if callable(value) or isinstance(value, classmethod):
            inner = inspect.unwrap(value, stop=_is_own_function)
            if isinstance(value, FunctionType) or inner is not value:
                return self._code(inner)
        return self._repeat(value) if hasattr(value, "__dict__") else None

    def _repeat(self, value: object) -> str | None:
        """A back reference to an object met before, which ends cycles."""
        for position, seen in enumerate(self.described):
            if value is seen:
                return f"again {position}"
        self.described.append(value)
        return None

    def _code(self, value: Any) -> object:
        module, name = str(getattr(value, "__module__", "")), getattr(value, "__qualname__", "")
        own = isinstance(value, type | FunctionType) and not is_library(module)
        if not own or f"{module}.{name}" in _BY_NAME_ALONE:
            return _versioned(module, name)
        if repeat := self._repeat(value):
            return repeat
        if isinstance(value, type):
            members = {
                key: member
                for key, member in sorted(vars(value).items())
                if _is_behaviour(key, member)
            }
            return name, value.__bases__, members
        closure = [cell.cell_contents for cell in value.__closure__ or ()]
        defaults = value.__defaults__, value.__kwdefaults__
        return value.__code__, defaults, closure, _globals_used(value)


def _is_behaviour(name: str, member: object) -> bool:
    """Whether a class's member can change a result, unlike Python's own bookkeeping."""
    if name.startswith("__annotate"):  # since Python 3.14, a function that gives the type hints
        return False
    return isinstance(member, FunctionType) or not name.startswith(("__", "_abc_"))


def _table(table: pd.DataFrame | pd.Series) -> tuple:
    """All of a table that a result can carry: its cells, their types, and their labels."""
    frame = pd.DataFrame(table)
    cells = pd.util.hash_pandas_object(frame, index=True).to_numpy().tobytes()
    types = [repr(dtype) for dtype in (frame.index.dtype, *frame.dtypes)]
    # pandas hashes a column of mixed objects as text, in which 1 and "1" are the same.
    objects = [column.tolist() for _, column in frame.items() if column.dtype == object]
    object_types = " ".join(type(cell).__name__ for column in objects for cell in column)
    return table.ndim, list(frame.columns), list(frame.index.names), types, object_types, cells


def _is_own_function(value: object) -> bool:
    """A user's decorator counts; a library's is looked through."""
    return isinstance(value, FunctionType) and not is_library(value.__globals__.get("__name__", ""))


def _versioned(module: str, name: str) -> str:
    package = sys.modules.get(module.partition(".")[0])
    return f"{module} {name} {getattr(package, '__version__', '') if is_library(module) else ''}"


def _globals_used(function: FunctionType) -> dict[str, object]:
    names = sorted(_names(function.__code__))
    used = {name: function.__globals__[name] for name in names if name in function.__globals__}
    for alias, module in list(used.items()):
        if isinstance(module, ModuleType) and not is_library(module.__name__):
            used |= {f"{alias}.{n}": vars(module)[n] for n in names if n in vars(module)}
    return used


def _names(code: CodeType) -> set[str]:
    nested = (_names(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return {name for name in code.co_names if not name.startswith("__")}.union(*nested)

"""joblib's Dask back end, made fit for workers that come late, come alone or die."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import cache, partial
from importlib.metadata import distributions
from typing import Any

import joblib

from dtscore.errors import InputError

try:
    from distributed import Client
    from joblib._dask import DaskDistributedBackend
except ImportError as error:
    raise InputError("A cluster needs Dask: pip install distributed") from error

_QUEUED = 256  # tasks sent ahead; each carries its own data, a few megabytes
_MUST_MATCH = ("dtscore", "numpy", "scikit-learn", "xgboost", "xgboost-cpu")


def connect(address: str) -> Client:
    """A client of the Dask scheduler at this address."""
    try:
        return Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from error


@contextmanager
def cluster_workers(address: str, **options: Any) -> Iterator[joblib.Parallel]:
    with connect(address) as client:
        queued = max(_QUEUED, 2 * sum(client.nthreads().values()))
        yield joblib.Parallel(backend=_Backend(client=client), pre_dispatch=queued, **options)


class _Backend(DaskDistributedBackend):
    def effective_n_jobs(self, n_jobs: int) -> int:
        # joblib would fail while no worker has come, and work locally while there is only one.
        return max(sum(self.client.nthreads().values()), 2)

    def submit(self, func: Any, callback: Callable[[Any], None]) -> Future:
        func.items = [(partial(_checked, _versions(), f), *rest) for f, *rest in func.items]
        future = super().submit(func, callback)

        def pass_on_failure(done: Future) -> None:
            # joblib would wait for ever for a task that Dask has given up.
            if error := done.exception():
                callback(error)

        future.add_done_callback(pass_on_failure)
        return future


def _checked(versions: dict[str, str], function: Callable[..., Any], *arguments: Any) -> Any:
    """Results are stored under the client's versions, so a worker must have the same."""
    if versions != _versions():
        raise InputError(f"A worker has {_versions()}. Install what this computer has: {versions}.")
    os.environ["DTSCORE_JOBS"] = "1"  # each of a worker's tasks has one core
    return function(*arguments)


@cache
def _versions() -> dict[str, str]:
    found = ((name, each.version) for name in _MUST_MATCH for each in distributions(name=name))
    return {name.removesuffix("-cpu"): version for name, version in found}

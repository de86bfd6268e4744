"""Work on a Dask cluster whose workers may come late, come alone or die."""

import os
from collections.abc import Callable, Generator, Iterable
from functools import cache
from importlib.metadata import distributions
from itertools import islice
from typing import Any

from dtscore.errors import InputError

try:
    from distributed import Client, Future, as_completed
except ImportError as error:
    raise InputError("A cluster needs Dask: pip install distributed") from error

_QUEUED = 256  # calls sent ahead; each carries its own data, a few megabytes
_MUST_MATCH = ("dtscore", "numpy", "scikit-learn", "xgboost", "xgboost-cpu")


def connect(address: str) -> Client:
    """A client of the Dask scheduler at this address."""
    try:
        return Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from error


def map_on_cluster(
    address: str, function: Callable[..., Any], calls: Iterable[tuple]
) -> Generator[Any, None, None]:
    """`function(*arguments)` for each of `calls`, in the order in which they finish."""
    with connect(address) as client:

        def submit(arguments: tuple) -> Future:
            return client.submit(_checked, _versions(), function, *arguments, pure=False)

        waiting = iter(calls)
        running = as_completed(loop=client.loop)
        running.update(map(submit, islice(waiting, _QUEUED)))
        for finished in running:
            yield finished.result()
            wanted = max(_QUEUED, 2 * sum(client.nthreads().values()))  # workers come and go
            running.update(map(submit, islice(waiting, max(wanted - running.count(), 0))))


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

"""Units of work that are run in parallel, stored when finished, and never done twice."""

import hashlib
import os
import pickle
import sys
import threading
import time
import warnings
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from typing import Any

import cloudpickle
import joblib
import psutil
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from dtscore.compute.fingerprint import fingerprint, is_library
from dtscore.cores import core_count
from dtscore.paths import cache_folder


class Task:
    """A call of a deterministic function. Its arguments hold all that a worker needs."""

    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        self.function = function
        self.arguments = arguments


def run_tasks(tasks: Sequence[Task], description: str = "Fitting") -> list[Any]:
    """Each task's result, from the store or else computed.

    DTSCORE_JOBS sets the number of local workers; DTSCORE_SCHEDULER names a Dask cluster instead.
    """
    keys, store = _keys(tasks), _Store()
    results = {key: payload for key in set(keys) if (payload := store.read(key)) is not None}
    pending = {key: task for key, task in zip(keys, tasks, strict=True) if key not in results}
    if pending:
        _send_user_modules_whole()
        # joblib replaces a worker that has grown, as by loading the encoder. No task is lost.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs", UserWarning)
        calls = (joblib.delayed(_execute)(k, cloudpickle.dumps(t)) for k, t in pending.items())
        total, done = len(results) + len(pending), len(results)
        with (
            _workers(len(pending)) as parallel,
            tqdm(desc=description, total=total, initial=done, unit="fit", mininterval=1) as bar,
        ):
            for key, payload in parallel(calls):
                store.write(key, payload)  # here, not in the worker: they share no disk
                results[key] = payload
                bar.update()
    return [pickle.loads(results[key]) for key in keys]


def count_stored(tasks: Sequence[Task]) -> int:
    store = _Store()
    return sum(store.read(key) is not None for key in _keys(tasks))


def _keys(tasks: Sequence[Task]) -> list[str]:
    # Thousands of tasks share a few tables and learners, so each is hashed once.
    parts = {id(part): part for task in tasks for part in (task.function, *task.arguments)}
    hashes = {identity: fingerprint(part) for identity, part in parts.items()}
    return [fingerprint([hashes[id(part)] for part in (t.function, *t.arguments)]) for t in tasks]


def _send_user_modules_whole() -> None:
    """A worker has no copy of the user's files, or one imported before their last edit."""
    here = Path.cwd()
    for name, module in list(sys.modules.items()):
        own = name.partition(".")[0] not in ("dtscore", "__main__") and not is_library(name)
        if own and module.__name__ == name and Path(module.__file__ or "").is_relative_to(here):
            cloudpickle.register_pickle_by_value(module)


def _execute(key: str, pickled_task: bytes) -> tuple[str, bytes]:
    task = pickle.loads(pickled_task)
    # One thread per worker: no oversubscription, and the same sums on any number of cores.
    with threadpool_limits(1), joblib.parallel_config(backend="sequential"):
        return key, cloudpickle.dumps(task.function(*task.arguments))


def _workers(n_tasks: int) -> AbstractContextManager[joblib.Parallel]:
    options = {"return_as": "generator_unordered", "batch_size": 1}
    if address := os.environ.get("DTSCORE_SCHEDULER"):
        from dtscore.compute.cluster import cluster_workers  # needs the optional Dask

        return cluster_workers(address, **options)
    jobs = core_count()
    options |= {"initializer": _start_worker, "initargs": (os.getpid(),)}
    return nullcontext(joblib.Parallel(n_jobs=jobs if n_tasks > 1 else 1, **options))


def _start_worker(parent_id: int) -> None:
    def end_with_parent() -> None:  # a killed parent cannot dismiss its workers
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(parent_id)
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(1)

    os.environ["DTSCORE_JOBS"] = "1"  # for the scorer, whose threads threadpoolctl cannot see
    threading.Thread(target=end_with_parent, daemon=True).start()


class _Store:
    """joblib.Memory's files, written whole or not at all, each with a checksum.

    `Memory.cache` is not used: it deletes every entry when it misreads its function's source, as
    after an upgrade under a running kernel. The keys here cover the code already.
    """

    def __init__(self) -> None:
        self.files = joblib.Memory(cache_folder("results"), verbose=0).store_backend

    def read(self, key: str) -> bytes | None:
        try:
            checksum, payload = self.files.load_item([key[:2], key], verbose=0)
            return payload if checksum == _checksum(key, payload) else None
        except Exception:  # absent, or damaged in any way: the task is simply run again
            return None

    def write(self, key: str, payload: bytes) -> None:
        self.files.dump_item([key[:2], key], (_checksum(key, payload), payload), verbose=0)


def _checksum(key: str, payload: bytes) -> bytes:
    return hashlib.sha256(key.encode() + payload).digest()

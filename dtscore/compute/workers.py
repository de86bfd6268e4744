"""Work in processes on this computer, which end when their parent does."""

import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from typing import Any

import joblib
import psutil


def map_on_workers(
    count: int, function: Callable[..., Any], calls: Iterable[tuple]
) -> Generator[Any, None, None]:
    """`function(*arguments)` for each of `calls`, in the order in which they finish.

    One worker is this process itself. Closing the generator kills the workers.
    """
    # joblib replaces a worker that has grown, as by loading the encoder. No call is lost.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs", UserWarning)
    warnings.filterwarnings("ignore", r"\d+ tasks .*(cancelled|not used)", UserWarning)
    parallel = joblib.Parallel(
        n_jobs=count,
        return_as="generator_unordered",
        batch_size=1,
        initializer=_start_worker,
        initargs=(os.getpid(),),
    )
    return parallel(joblib.delayed(function)(*arguments) for arguments in calls)


def _start_worker(parent_id: int) -> None:
    # Ctrl-C reaches the whole process group. A worker that heeded it would drop its call and
    # start the next one, so stopping is left to the parent.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ["DTSCORE_JOBS"] = "1"  # for the scorer, whose threads threadpoolctl cannot see
    threading.Thread(target=_end_with, args=(parent_id,), daemon=True).start()


def _end_with(parent_id: int) -> None:
    """A killed parent cannot dismiss its workers."""
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(parent_id)
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    os._exit(1)

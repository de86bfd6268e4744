"""The parts of scorer.py that measure time and memory, each in a fresh process."""

import multiprocessing
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil

import dtscore
from dtscore.datasets import load_dataset
from dtscore.scoring.training import training_table

LARGE = 100_000
REPEATS = 5


def speed() -> pd.DataFrame:
    """Whole scoring of the test split, beside sentence-transformers only embedding it."""
    table = load_dataset("ocsai-2023").query("split == 'test'")[["prompt", "response"]]
    sentences = ("A use for a " + table["prompt"] + ": " + table["response"]).tolist()
    runs = []
    for _ in range(REPEATS):
        with ProcessPoolExecutor(
            1, multiprocessing.get_context("spawn"), max_tasks_per_child=1
        ) as pool:
            runs += pool.submit(_scoring, table).result()
            runs += pool.submit(_embedding, sentences, table["response"].tolist()).result()
    times = pd.DataFrame(runs, columns=["task", "seconds", "cpu_seconds"])
    # A shared machine's speed drifts, so each run is set against ours of the same round.
    ours = times["seconds"].where(times["task"] == "dtscore.score").ffill()
    tasks = times.assign(ours_as_fast=times["seconds"] / ours).groupby("task")
    ratios = tasks["ours_as_fast"]
    return (
        tasks.median().assign(lowest=ratios.min(), highest=ratios.max(), n=len(table)).reset_index()
    )


def _scoring(table: pd.DataFrame) -> list[tuple]:
    dtscore.score("sample-a")  # neither side's time includes loading its model
    return [_timed("dtscore.score", lambda: dtscore.score(table).table)]


def _embedding(sentences: list[str], responses: list[str]) -> list[tuple]:
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
    model.encode(sentences[:300])
    return [
        _timed("encode, same strings", lambda: model.encode(sentences)),
        _timed(
            "encode, same strings, batches of 128", lambda: model.encode(sentences, batch_size=128)
        ),
        _timed("encode, bare responses", lambda: model.encode(responses)),
    ]


def _timed(name: str, work) -> tuple[str, float, float]:
    clock, cpu = time.perf_counter(), time.process_time()
    work()
    return name, time.perf_counter() - clock, time.process_time() - cpu


def memory_scoring() -> pd.DataFrame:
    return _memory("score", "-o", "scored.csv", "--people", "people.csv")


def memory_training() -> pd.DataFrame:
    return _memory("train", "-o", "model.npz")


def _memory(command: str, *options: str) -> pd.DataFrame:
    """The command on distinct rows: the training responses, each several times with a word more."""
    table = training_table("ocsai-2023")[["prompt", "response", "rating"]]
    endings = ("too", "maybe", "today", "outside", "again", "somehow", "instead")
    table = pd.concat(table.assign(response=table["response"] + f" {end}") for end in endings)
    table = table.drop_duplicates(["prompt", "response"]).sample(LARGE, random_state=1)
    table.insert(0, "participant", [f"p{row // 10}" for row in range(LARGE)])
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(Path(folder) / "large.csv", index=False)
        start = [sys.executable, "-m", "dtscore"]
        process = psutil.Popen([*start, command, "large.csv", *options], cwd=folder)
        peak, cpu = 0, 0.0
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak, cpu = max(peak, process.memory_info().rss), sum(process.cpu_times()[:2])
            time.sleep(0.02)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        size = (Path(folder) / options[1]).stat().st_size
    found = {"peak_mb": peak / 1e6, "cpu_seconds": cpu, "output_mb": size / 1e6}
    return pd.DataFrame([{"command": command, "n": LARGE} | found]).round()

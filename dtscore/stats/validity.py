"""How well machine scores agree with raters, in the terms of ETS's RSMTool.

The tables here and in `person_validity` take a tidy table with held-out scores in `predicted`.
"""

from collections.abc import Callable, Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dtscore.datasets import rater_columns
from dtscore.stats.agreement import ceiling, obstacle
from dtscore.stats.metrics import correlation, rmse
from dtscore.stats.person_estimates import FEWEST

RESAMPLES = 1000


class Unavailable(Exception):
    """The data cannot give this statistic. The message is the reason."""


class Evidence(NamedTuple):
    """A statistic's rows for every data set that can give it, and the reasons for the rest."""

    table: pd.DataFrame
    left_out: list[str]


def gather(
    statistic: Callable[..., pd.DataFrame],
    tables: Mapping[str, pd.DataFrame],
    columns: Sequence[str] | None = None,
    **options: Any,
) -> Evidence:
    """Apply `statistic` to each table or, given `columns`, to each of them in each table."""
    found, left_out = [], []
    for name, table in tables.items():
        for column in [()] if columns is None else [(column,) for column in columns]:
            try:
                rows = statistic(table, *column, **options)
            except Unavailable as reason:
                left_out.append(f"Left out for {name}: {reason}.")
                continue
            left_out += [f"Left out for {name}: {why}." for why in rows.attrs.pop("left_out", [])]
            rows.insert(0, "dataset", name)
            found.append(rows)
    if columns is not None and not columns:
        left_out.append("Left out: no column was named for it.")
    return Evidence(pd.concat(found, ignore_index=True) if found else pd.DataFrame(), left_out)


def gather_with_unseen(
    statistic: Callable[..., pd.DataFrame], tables: Mapping[str, pd.DataFrame], **options: Any
) -> Evidence:
    """`gather` on all responses, and again on the `unseen` ones where they are only a part."""
    whole = gather(statistic, tables, **options)
    if whole.table.empty:
        return whole
    parts = {name: tables[name].query("unseen") for name in whole.table["dataset"].unique()}
    parts = {name: rows for name, rows in parts.items() if FEWEST <= len(rows) < len(tables[name])}
    new = gather(statistic, parts, **options)
    table = pd.concat([whole.table, new.table], ignore_index=True)
    table.insert(1, "responses", np.where(table.index < len(whole.table), "all", "unseen"))
    table = table.iloc[np.argsort(table["dataset"].factorize()[0], kind="stable")]
    further = [f"Unseen responses only. {why}" for why in new.left_out if why not in whole.left_out]
    return Evidence(table, whole.left_out + further)


def qwk(human: np.ndarray, machine: np.ndarray) -> float:
    """Quadratic weighted kappa for continuous scores. For whole numbers it equals Cohen's."""
    by_chance = human.var() + machine.var() + (human.mean() - machine.mean()) ** 2
    return _ratio(by_chance - np.mean((human - machine) ** 2), by_chance)


def smd(human: np.ndarray, machine: np.ndarray, *, pooled: bool = False) -> float:
    """The standardised mean difference. RSMTool pools the SDs only between two humans."""
    variance = (human.var(ddof=1) + machine.var(ddof=1)) / 2 if pooled else human.var(ddof=1)
    return _ratio(machine.mean() - human.mean(), np.sqrt(variance))


def prmse(ratings: np.ndarray, machine: np.ndarray) -> float:
    """The share of true-score variance that the machine explains (Loukina et al. 2020).

    `ratings` has a column per rater and NaN for gaps. NaN if no true variance is left.
    """
    counts, means = np.isfinite(ratings).sum(axis=1), np.nanmean(ratings, axis=1)
    n, total = len(counts), counts.sum()
    noise = _ratio(np.nansum((ratings - means[:, None]) ** 2), total - n)
    between = counts @ (means - np.nanmean(ratings)) ** 2
    true_variance = (between - (n - 1) * noise) / (total - counts @ counts / total)
    return 1 - _ratio((counts @ (means - machine) ** 2 - n * noise) / total, true_variance)


def machine_agreement(table: pd.DataFrame, seed: int) -> pd.DataFrame:
    """r, RMSE, QWK and SMD of the scores against the mean rating, with intervals."""
    human, machine = table["rating"].to_numpy(float), table["predicted"].to_numpy(float)
    rows = resample(table, lambda rows: _compare(human[rows], machine[rows]), seed)
    return rows.rename(index={"rmse": "RMSE", "qwk": "QWK", "smd": "SMD"}).reset_index()


def beside_raters(table: pd.DataFrame) -> pd.DataFrame:
    """The machine in a rater's place: against one rater, and against the remaining raters' mean.

    Each row averages over raters or pairs, weighted by the responses that they share.
    """
    ratings, score = _ratings(table), table["predicted"]
    pairs = [("rater", "one rater", ratings[a], ratings[b]) for a, b in combinations(ratings, 2)]
    twice = ratings[ratings.count(axis=1) > 1]
    pairs += [("machine", "one rater", twice[rater], score) for rater in ratings]
    for rater in ratings if ratings.count(axis=1).max() > 2 else []:
        others = ratings.drop(columns=rater).mean(axis=1).where(ratings[rater].notna())
        pairs.append(("rater", "the other raters' mean", others, ratings[rater]))
        pairs.append(("machine", "the other raters' mean", others, score))
    rows = []
    for judge, against, reference, scores in pairs:
        both = pd.concat([reference, scores], axis=1).dropna().to_numpy(float)
        if len(both) >= FEWEST:
            values = _compare(both[:, 0], both[:, 1], pooled=judge == "rater")
            values["absolute_smd"] = abs(values.pop("smd"))  # a pair's order is arbitrary
            rows.append({"judge": judge, "against": against, "n": len(both), **values})
    if not any(row["judge"] == "rater" for row in rows):
        raise Unavailable(f"no two raters share {FEWEST} responses")
    groups = pd.DataFrame(rows).groupby(["against", "judge"], sort=False)
    return groups.apply(_weighted_mean, include_groups=False).reset_index()


def true_score_accuracy(table: pd.DataFrame, seed: int) -> pd.DataFrame:
    """PRMSE with its interval, and r beside the ceiling that rater noise sets."""
    ratings, machine = _ratings(table), table["predicted"].to_numpy(float)
    values, highest = ratings.to_numpy(float), ceiling(ratings)
    if highest == 0:
        raise Unavailable("the raters agree no better than chance, so there is no true score")
    r = correlation(table["rating"].to_numpy(float), machine)
    result = resample(table, lambda rows: {"prmse": prmse(values[rows], machine[rows])}, seed)
    result = result.rename(columns={"value": "prmse", "low": "prmse_low", "high": "prmse_high"})
    result = result.assign(r=r, ceiling=highest, share_of_ceiling=r / highest)
    return result.reset_index(drop=True)


def resample(
    table: pd.DataFrame, statistics: Callable[[np.ndarray], dict[str, float]], seed: int
) -> pd.DataFrame:
    """`statistics` of all rows, with 95% percentile intervals from resampling participants."""
    unit, rows = units(table), np.arange(len(table))
    result = pd.Series(statistics(rows)).rename_axis("statistic").to_frame("value")
    if (count := unit.max() + 1) < FEWEST:
        result.attrs["left_out"] = [f"the intervals, which need {FEWEST} participants or more"]
        return result.assign(low=np.nan, high=np.nan)
    rng = np.random.default_rng(seed)
    draws = (
        np.bincount(rng.integers(count, size=count), minlength=count) for _ in range(RESAMPLES)
    )
    spread = pd.DataFrame(statistics(rows.repeat(times[unit])) for times in draws)
    low, high = np.quantile(spread, [0.025, 0.975], axis=0)
    result = result.assign(low=low, high=high)
    if undefined := ", ".join(result.index[result.isna().any(axis=1)]):
        why = "the scores vary too little, or the raters disagree too much, to fix it"
        result.attrs["left_out"] = [f"the value or interval of {undefined}, as {why}"]
    return result


def units(table: pd.DataFrame) -> np.ndarray:
    """What is sampled independently: participants or, where there are none, responses."""
    if "participant" in table:
        return pd.factorize(table["participant"], use_na_sentinel=False)[0]
    return np.arange(len(table))


def _compare(human: np.ndarray, machine: np.ndarray, *, pooled: bool = False) -> dict[str, float]:
    return {
        "r": correlation(human, machine),
        "rmse": rmse(human, machine),
        "qwk": qwk(human, machine),
        "smd": smd(human, machine, pooled=pooled),
    }


def _weighted_mean(pairs: pd.DataFrame) -> pd.Series:
    values = pairs.drop(columns="n")
    return values.mul(pairs["n"], axis=0).sum() / values.notna().mul(pairs["n"], axis=0).sum()


def _ratings(table: pd.DataFrame) -> pd.DataFrame:
    ratings = table[rater_columns(table)]
    if reason := obstacle(ratings):
        raise Unavailable(reason)
    return ratings


def _ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole > 0 else np.nan

"""Figures that compare learners: Studies 1 and 2, and the variants."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dtscore.reporting.style import COLOURS, GREY, panels, shared_legend, styled
from dtscore.studies.buczak.results import CELL

_MARKERS = "osD^vP"
_LABELS = {
    "rmse": "RMSE (lower is better)",
    "rmse_z": "RMSE in standard deviations",
    "r_response": "Response-level r",
    "r_person": "Person-level r",
    "rmse_difference": "RMSE less the baseline's (lower is better)",
}


def _dots(panel: Axes, rows: pd.DataFrame, by: str, measure: str) -> None:
    """A line of the panel per value of `by` and a dot per learner, with `low` to `high` bars."""
    constant = rows.loc[rows["learner"] == "constant", measure].dropna()
    rows = rows[rows["learner"] != "constant"]
    lines, learners = list(rows[by].unique()), list(rows["learner"].unique())
    for n, (learner, dots) in enumerate(rows.groupby("learner", sort=False)):
        y = dots[by].map(lines.index) + 0.6 * (n - (len(learners) - 1) / 2) / len(learners)
        colour = COLOURS[n % len(COLOURS)]
        panel.plot(dots[measure], y, _MARKERS[n % len(_MARKERS)], color=colour, ms=5, label=learner)
        if "low" in dots:
            panel.hlines(y, dots["low"], dots["high"], color=colour)
    if len(constant):
        panel.axvline(constant.mean(), color=GREY, linestyle="--", label="constant")
    panel.set_yticks(range(len(lines)), lines)
    panel.set_yticks(np.arange(len(lines)) + 0.5, minor=True)
    panel.grid(axis="y", which="major", visible=False)
    panel.grid(axis="y", which="minor", visible=True)
    panel.set(xlabel=_LABELS[measure], ylim=(len(lines) - 0.5, -0.5))


def _titled(rows: pd.DataFrame, title: pd.Series) -> list[tuple[str, pd.DataFrame]]:
    """The rows by panel title, which names the space where there are several."""
    if rows["space"].nunique() > 1:
        title = title + "\n" + rows["space"]
    return list(rows.groupby(title, sort=False))


def _directions(rows: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
    rows = rows.sort_values("prompts", kind="stable")
    return _titled(rows, rows["train"] + " → " + rows["test"] + "\n" + rows["prompts"] + " prompts")


def _dot_panels(groups: list[tuple[str, pd.DataFrame]], by: str, measure: str) -> Figure:
    height = 1.5 + 0.42 * max(rows[by].nunique() for _, rows in groups)
    figure, axes = panels(len(groups), height=height, sharey=True)
    for panel, (title, rows) in zip(axes, groups, strict=True):
        _dots(panel, rows, by, measure)
        panel.set_title(title, fontsize=10)
    return shared_legend(figure, columns=5)


@styled
def study1_figure(scores: pd.DataFrame, measure: str) -> Figure:
    summary = {measure: "mean", "low": "min", "high": "max"}
    cells = scores.groupby(CELL, sort=False)[measure].agg(**summary).reset_index()
    return _dot_panels(_titled(cells, cells["dataset"]), "feature_set", measure)


@styled
def study2_figure(scores: pd.DataFrame, measure: str) -> Figure:
    return _dot_panels(_directions(scores), "feature_set", measure)


@styled
def variants_figure(scores: pd.DataFrame) -> Figure:
    changed = scores[scores["kind"] != "baseline"]
    groups = list(changed.groupby(changed["dataset"] + "\n" + changed["feature_set"], sort=False))
    figure = _dot_panels(groups, "variant", "rmse_difference")
    for panel in figure.axes:
        panel.axvline(0, color=GREY, linewidth=1)
    return figure


@styled
def bias_figure(scores: pd.DataFrame) -> Figure:
    """Each learner's squared error as squared bias plus the rest."""
    groups = _directions(scores)
    figure, axes = panels(len(groups), height=2.5, sharey=True)
    for panel, (title, rows) in zip(axes, groups, strict=True):
        rest = rows["rmse_without_bias"] ** 2
        panel.barh(rows["learner"], rest, label="the rest")
        panel.barh(rows["learner"], rows["bias"] ** 2, left=rest, label="squared bias")
        panel.set(xlabel="Mean squared error", ylim=(len(rows) - 0.5, -0.5))
        panel.set_title(title, fontsize=10)
    return shared_legend(figure)


@styled
def mapping_figure(curves: pd.DataFrame) -> Figure:
    groups = _directions(curves)
    figure, axes = panels(len(groups), height=3.1)
    for panel, (title, rows) in zip(axes, groups, strict=True):
        for learner, curve in rows.groupby("learner", sort=False):
            (line,) = panel.plot(curve["n_rated"], curve["mapped"], "o-", ms=4, label=learner)
            panel.plot(curve["n_rated"], curve["unmapped"], ":", color=line.get_color())
        panel.plot([], [], ":", color=GREY, label="unmapped")
        panel.plot(curve["n_rated"], curve["own_mean"], "--", color="black", label="the lab's mean")
        panel.set(xlabel="Responses rated by the new lab", ylabel="RMSE on its other responses")
        panel.set_title(title, fontsize=10)
    return shared_legend(figure, columns=5)

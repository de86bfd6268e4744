"""Figures of low-confidence predictions, for concepts and for ratings."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from dtscore.reporting.style import GREY, panels, shared_legend, styled

_ACTIONS = {"removed": "removing", "corrected": "correcting"}


def _curves(panel: Axes, rows: pd.DataFrame, action: str) -> None:
    """A line per detector, between the random and the oracle line."""
    for detector, curve in rows.groupby("detector", sort=False):
        panel.plot(curve["share"], curve[action], label=detector)
    panel.plot(curve["share"], curve[f"{action}_random"], "--", color=GREY, label="random")
    panel.plot(curve["share"], curve[f"{action}_oracle"], ":", color="black", label="oracle")
    panel.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    panel.set_xlabel("Share checked")


@styled
def contrast_figure(contrasts: pd.DataFrame, measure: str) -> Figure:
    """Means and standard errors of right and of wrong scores, a panel per split and detector."""
    groups, count = (
        contrasts.groupby(["detector", "split"], sort=False),
        contrasts["target"].nunique(),
    )
    figure, axes = panels(
        len(groups),
        columns=contrasts["split"].nunique(),
        height=1 + 0.3 * count,
        sharex=True,
        sharey=True,
    )
    order = [(d, s) for d in contrasts["detector"].unique() for s in contrasts["split"].unique()]
    for panel, (detector, split) in zip(axes, order, strict=True):
        rows = groups.get_group((detector, split))
        for kind, marker in (("right", "o"), ("wrong", "s")):
            means, errors = rows[f"mean_{kind}"], rows[f"se_{kind}"]
            panel.errorbar(means, range(count), xerr=errors, fmt=marker, label=f"{kind} scores")
        panel.set_yticks(range(count), rows["target"])
        panel.set(title=f"{detector}, by {split}", xlabel=measure, ylim=(count - 0.5, -0.5))
        panel.label_outer()
    return shared_legend(figure)


@styled
def concept_review_figure(review: pd.DataFrame) -> Figure:
    """Kappa after correcting, split by student, a panel per concept."""
    shown = review["detector"].isin(["probability", "distance: TF-IDF, masked"])
    concepts = review[shown & (review["split"] == "student")].groupby("target", sort=False)
    figure, axes = panels(len(concepts), columns=3, height=2.8)
    for panel, (concept, rows) in zip(axes, concepts, strict=True):
        _curves(panel, rows, "corrected")
        panel.set(title=concept, ylabel="Kappa after correcting")
    return shared_legend(figure)


@styled
def regression_figure(left_out: pd.DataFrame) -> Figure:
    """Each question's error rate against its prediction, a panel per concept."""
    concepts = left_out.groupby("target", sort=False)
    figure, axes = panels(len(concepts), columns=3, height=2.8)
    for panel, (concept, rows) in zip(axes, concepts, strict=True):
        for (split, own), marker in zip(rows.groupby("split", sort=False), "o^", strict=False):
            panel.plot(own["expected"], own["error"], marker, ms=4, alpha=0.7, label=f"by {split}")
        panel.axline((0, 0), slope=1, color=GREY, linewidth=1)
        panel.set(title=concept, xlabel="Expected error rate", ylabel="Actual error rate")
    return shared_legend(figure)


@styled
def rating_review_figure(review: pd.DataFrame, learner: str, metric: str) -> Figure:
    """Accuracy against the share checked: a row per data set, removing and correcting."""
    sets = review[(review["learner"] == learner) & (review["metric"] == metric)].groupby("dataset")
    figure, axes = panels(2 * len(sets), height=3.1)
    cases = [(name, rows, action) for name, rows in sets for action in _ACTIONS]
    for panel, (name, rows, action) in zip(axes, cases, strict=True):
        _curves(panel, rows, action)
        label = "r with the raters" if metric == "r" else "RMSE (rating points)"
        panel.set(title=f"{name}, {_ACTIONS[action]}", ylabel=label)
    return shared_legend(figure, columns=6)


@styled
def shift_figure(shift: pd.DataFrame, nominal: float) -> Figure:
    """The intervals' coverage in each corpus against the share of its responses that are far."""
    figure, (panel,) = panels(height=4)
    for (kind, rows), marker in zip(shift.groupby("shift", sort=False), "osD^", strict=False):
        panel.plot(rows["far"], rows["coverage"], marker, label=kind)
    panel.axhline(nominal, color=GREY, linestyle="--", label="promised coverage")
    panel.set(xlabel="Responses far from the training data", ylabel="Ratings inside the interval")
    for axis in (panel.xaxis, panel.yaxis):
        axis.set_major_formatter(PercentFormatter(1, decimals=0))
    return shared_legend(figure, columns=3)

"""Figures and tables of the first release's notebooks 06 and 07."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from dtscore.reporting.style import GREY, panels, shared_legend, styled
from dtscore.stats.metrics import correlation
from dtscore.studies.ha_nehm.rating_study import RatingStudy
from dtscore.studies.ha_nehm.rating_tables import RANKINGS

_REVIEW = ["share", "original", "removed", "removed_random", "corrected", "corrected_random"]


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


def detector_strength(study: RatingStudy) -> pd.DataFrame:
    """Each detector's rank correlation with the size of the error."""
    rows = [
        {"dataset": dataset, "learner": learner}
        | {name: correlation(scores[name].rank(), scores["error"].rank()) for name in RANKINGS}
        for (dataset, learner), scores in study.scores.groupby(["dataset", "learner"])
    ]
    return pd.DataFrame(rows)


def paper_rows(review: pd.DataFrame, detectors: list[str]) -> pd.DataFrame:
    """Tables 1 and 3: the rows of some detectors, with random flagging beside each result."""
    rows = review[review["detector"].isin(detectors)]
    return rows[["split", "target", "detector", *_REVIEW]]


def distance_gains(review: pd.DataFrame, share: float = 0.2) -> pd.DataFrame:
    """Kappa with the most distant answers checked, averaged over concepts."""
    rows = review[review["detector"].str.startswith("distance") & (review["share"] == share)]
    return rows.groupby(["split", "detector"], sort=False)[_REVIEW].mean().reset_index()

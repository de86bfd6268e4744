"""Figures of the first release's notebooks 01 to 04, 08 and 10."""

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from dtscore.reporting.style import COLOURS, GREY, panels, shared_legend, styled
from dtscore.studies.buczak.comparison_figures import (
    differences_figure,
    directions,
    interval_figure,
    with_space,
)
from dtscore.studies.buczak.results import CELL

_MOST_BARS = 11
_MOST_RATERS = 16
_AXES = {
    "rmse": "RMSE (lower is better)",
    "rmse_z": "RMSE in standard deviations",
    "r_response": "Response-level r",
    "r_person": "Person-level r",
}


@styled
def ratings_figure(ratings: pd.DataFrame) -> Figure:
    """A histogram for each rater, the busiest ones where there are many."""
    groups = sorted(ratings.groupby(["dataset", "rater"], sort=False), key=lambda g: -len(g[1]))
    shown = {key for key, _ in groups[:_MOST_RATERS]}
    labs = list(ratings["dataset"].unique())
    figure, axes = panels(len(shown), columns=4, height=2.2, sharey=True)
    in_order = (g for g in ratings.groupby(["dataset", "rater"], sort=False) if g[0] in shown)
    for panel, ((lab, rater), rows) in zip(axes, in_order, strict=True):
        scale = ratings.loc[ratings["dataset"] == lab, "given"]
        whole = (scale % 1 == 0).mean() > 0.99 and scale.max() - scale.min() < _MOST_BARS
        sns.histplot(
            x=rows["given"].round() if whole else rows["given"],
            stat="proportion",
            discrete=whole,
            bins=_MOST_BARS,
            binrange=(scale.min(), scale.max()),
            color=COLOURS[labs.index(lab) % len(COLOURS)],
            ax=panel,
        )
        panel.set(xlabel="Rating", ylabel="Share")
        panel.set_title(f"{lab}\n{rater}", fontsize=9)
        panel.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        panel.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return figure


@styled
def lengths_figure(lengths: pd.DataFrame) -> Figure:
    longest = int(lengths["words"].quantile(0.98))
    lengths = lengths.assign(words=lengths["words"].clip(upper=longest))
    figure, (shares, means) = panels(2)
    for name, rows in lengths.groupby("dataset", sort=False):
        by_length = rows.groupby("words")["rating"]
        shares.plot(by_length.size() / len(rows), "o-", ms=4, label=name)
        means.plot(by_length.mean(), "o-", ms=4, label=name)
    shares.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    for panel, label in ((shares, "Share of responses"), (means, "Mean rating")):
        panel.set(xlabel=f"Words in the response ({longest} stands for more too)", ylabel=label)
        panel.xaxis.set_major_locator(MaxNLocator(integer=True))
    return shared_legend(figure)


@styled
def features_figure(features: pd.DataFrame) -> Figure:
    """The mean rating in each tenth of each feature's values."""
    names = features.columns.drop(["dataset", "rating"])
    figure, axes = panels(len(names), columns=4, height=2.6, sharey=True)
    for panel, name in zip(axes, names, strict=True):
        for dataset, rows in features.groupby("dataset", sort=False):
            tenth = (rows[name].rank(pct=True) * 9.999).astype(int)
            means = rows.groupby(tenth)[[name, "rating"]].mean()
            panel.plot(means[name], means["rating"], "o-", ms=4, label=dataset)
        panel.set_xlabel(name)
    for panel in axes[::4]:
        panel.set_ylabel("Mean rating")
    return shared_legend(figure)


def study1_figure(scores: pd.DataFrame, measure: str) -> Figure:
    summary = {measure: "mean", "low": "min", "high": "max"}
    cells = scores.groupby(CELL, sort=False)[measure].agg(**summary).reset_index()
    return _against_constant(cells, with_space(cells["dataset"], cells), measure)


def study2_figure(scores: pd.DataFrame, measure: str) -> Figure:
    scores = scores.sort_values("prompts", kind="stable")
    return _against_constant(scores, directions(scores), measure)


def _against_constant(rows: pd.DataFrame, titles: pd.Series, measure: str) -> Figure:
    models, constant = rows.query("learner != 'constant'"), rows.query("learner == 'constant'")
    figure = interval_figure(
        models, x=measure, y="feature_set", hue="learner", titles=titles, axis=_AXES[measure]
    )
    benchmarks = constant.groupby(titles)[measure].mean()
    for panel in figure.axes:
        panel.axvline(benchmarks[panel.get_title()], color=GREY, linestyle="--")
    return figure


def variants_figure(scores: pd.DataFrame) -> Figure:
    changed = scores[scores["kind"] != "baseline"]
    titles = changed["dataset"] + "\n" + changed["feature_set"]
    axis = "RMSE less the baseline's (lower is better)"
    return differences_figure(
        changed, x="rmse_difference", y="variant", hue="learner", titles=titles, axis=axis
    )


@styled
def bias_figure(scores: pd.DataFrame) -> Figure:
    """Each learner's squared error as squared bias plus the rest."""
    scores = scores.sort_values("prompts", kind="stable")
    groups = scores.groupby(directions(scores), sort=False)
    figure, axes = panels(len(groups), height=2.5, sharey=True)
    for panel, (title, rows) in zip(axes, groups, strict=True):
        rest = rows["rmse_without_bias"] ** 2
        panel.barh(rows["learner"], rest, label="the rest")
        panel.barh(rows["learner"], rows["bias"] ** 2, left=rest, label="squared bias")
        panel.set(xlabel="Mean squared error", ylim=(len(rows) - 0.5, -0.5))
        panel.set_title(title, fontsize=10)
    return shared_legend(figure)


def accuracy_figure(accuracy: pd.DataFrame) -> Figure:
    names = {
        "r_response": "all responses",
        "r_unseen": "unseen responses",
        "r_person": "person scores",
    }
    scorers = accuracy.query("kind != 'benchmark'").rename(columns=names)
    rows = scorers.melt(["dataset", "approach"], list(names.values())).dropna()
    axis = "Correlation with the raters (r)"
    return interval_figure(
        rows, x="value", y="approach", hue="variable", titles=rows["dataset"], axis=axis
    )


def robustness_figure(robustness: pd.DataFrame) -> Figure:
    titles, axis = robustness["dataset"], "Mean shift (SDs of the approach's scores)"
    return differences_figure(
        robustness, x="shift_sd", y="approach", hue="change", titles=titles, axis=axis
    )

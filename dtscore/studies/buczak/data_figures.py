"""Figures of the data and their features."""

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from dtscore.reporting.style import COLOURS, panels, shared_legend, styled

_MOST_BARS = 11
_MOST_RATERS = 16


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

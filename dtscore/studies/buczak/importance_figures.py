"""Figures of importance, partial dependence and SHAP values."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from dtscore.reporting.style import COLOURS, GREY, panels, shared_legend, styled
from dtscore.studies.buczak.importance import Shap

_SHOWN = 7
_PART = "Part in the predicted rating"


@styled
def importance_figure(importances: pd.DataFrame, feature_set: str) -> Figure:
    """For each model, its leading features by built-in importance, then those same shuffled."""
    chosen = importances[importances["feature_set"] == feature_set]
    groups = chosen.groupby(["dataset", "learner"], sort=False)
    figure, axes = panels(2 * len(groups), height=2.3)
    for own, shuffled, (names, rows) in zip(axes[::2], axes[1::2], groups, strict=True):
        rows = rows.head(_SHOWN).iloc[::-1]
        own.barh(rows["feature"], rows["importance"])
        own.set(xlabel="Share of the built-in importance", title=", ".join(names))
        own.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        own.locator_params(axis="x", nbins=4, steps=[1, 2, 5, 10])
        spread = rows["permutation_sd"]
        shuffled.barh(rows["feature"], rows["permutation"], xerr=spread, color=COLOURS[1])
        shuffled.set(xlabel="Rise in held-out RMSE when shuffled", title=", ".join(names))
    return figure


@styled
def dependence_figure(curves: pd.DataFrame, feature_set: str) -> Figure:
    groups = curves[curves["feature_set"] == feature_set].groupby(
        ["dataset", "feature"], sort=False
    )
    figure, axes = panels(len(groups), height=2.9, sharey=True)
    for panel, ((dataset, feature), rows) in zip(axes, groups, strict=True):
        for learner, curve in rows.groupby("learner", sort=False):
            panel.plot(curve["value"], curve["predicted"], "o-", ms=3, label=learner)
        panel.set(title=dataset, xlabel=feature, ylabel="Mean predicted rating")
    return shared_legend(figure)


@styled
def shap_summary_figure(shap: Shap) -> Figure:
    parts, ranks = shap.parts.iloc[1:], shap.features.iloc[1:].rank(pct=True)
    order = parts.abs().mean().sort_values().index
    jitter = np.random.default_rng(0).uniform(-0.25, 0.25, len(parts))
    figure, (panel,) = panels(height=4)
    for line, name in enumerate(order):
        if name in ranks:
            shading = {"c": ranks[name], "cmap": "viridis", "vmin": 0, "vmax": 1}
            dots = panel.scatter(parts[name], line + jitter, s=9, **shading)
        else:
            panel.scatter(parts[name], line + jitter, s=9, color=GREY)
    panel.set_yticks(range(len(order)), order)
    panel.set_xlabel(_PART)
    bar = figure.colorbar(dots, label="The feature's value")
    bar.set_ticks([0, 1], labels=["low", "high"])
    return figure


@styled
def shap_dependence_figure(shap: Shap) -> Figure:
    figure, axes = panels(2, sharey=True)
    for panel, name in zip(axes, ("similarity", "n_words"), strict=True):
        panel.scatter(shap.features[name].iloc[1:], shap.parts[name].iloc[1:], s=9, alpha=0.7)
        panel.set(xlabel=name, ylabel=_PART)
    return figure


@styled
def one_score_figure(shap: Shap) -> Figure:
    parts = shap.parts.iloc[0].sort_values(key=abs)
    values = shap.features.iloc[0]
    names = [f"{name} = {values[name]:.3g}" if name in values else name for name in parts.index]
    figure, (panel,) = panels()
    bars = panel.barh(names, parts, color=[COLOURS[0 if part > 0 else 5] for part in parts])
    panel.bar_label(bars, fmt="%+.2f", padding=3)
    panel.use_sticky_edges = False
    panel.margins(x=0.15)
    panel.set_xlabel(_PART)
    return figure

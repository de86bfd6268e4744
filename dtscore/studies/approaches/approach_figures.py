"""Figures of the comparison of approaches."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dtscore.reporting.style import GREY, panels, shared_legend, styled

_CORRELATIONS = {
    "r_response": "all responses",
    "r_unseen": "unseen responses",
    "r_person": "person scores",
}
_MARKERS = "osD^"


@styled
def accuracy_figure(accuracy: pd.DataFrame) -> Figure:
    """Each approach's correlations with the ratings, a panel per data set."""
    sets = accuracy.query("kind != 'benchmark'").groupby("dataset", sort=False)
    figure, axes = panels(len(sets), height=4.2, sharex=True, sharey=True)
    for panel, (name, rows) in zip(axes, sets, strict=True):
        heights = _heights(panel, list(rows["approach"]), len(_CORRELATIONS))
        for (column, label), y, marker in zip(_CORRELATIONS.items(), heights, "osD", strict=True):
            if rows[column].notna().any():
                panel.plot(rows[column], y, marker, markersize=5, label=label)
        panel.set(title=name, xlabel="Correlation with the raters (r)")
    return shared_legend(figure)


@styled
def robustness_figure(robustness: pd.DataFrame) -> Figure:
    """The mean shift under each change, with its interval, a panel per data set."""
    sets = robustness.groupby("dataset", sort=False)
    figure, axes = panels(len(sets), height=5, sharex=True, sharey=True)
    for panel, (name, rows) in zip(axes, sets, strict=True):
        changes = rows.groupby("change", sort=False)
        heights = _heights(panel, list(rows["approach"].unique()), len(changes))
        for (change, shifts), y, marker in zip(changes, heights, _MARKERS, strict=True):
            reach = shifts["high"] - shifts["shift_sd"]
            panel.errorbar(shifts["shift_sd"], y, xerr=reach, fmt=marker, ms=4, label=change)
        panel.axvline(0, color=GREY, linewidth=1)
        panel.set(title=name, xlabel="Mean shift (SDs of the approach's scores)")
    return shared_legend(figure)


def _heights(panel: Axes, approaches: list[str], series: int) -> np.ndarray:
    """Give each approach a band, top to bottom, and each series its height in every band."""
    rows = np.arange(len(approaches))
    panel.set_yticks(rows, approaches)
    panel.set_ylim(len(rows) - 0.5, -0.5)
    panel.grid(axis="y", visible=False)
    for row in rows[::2]:
        panel.axhspan(row - 0.5, row + 0.5, color="#f4f4f4", zorder=0)
    return rows + 0.2 * (np.arange(series) - (series - 1) / 2)[:, None]

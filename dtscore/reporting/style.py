"""The one look of every figure: colour-blind-safe, labelled, and free of math parsing."""

import math
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec

import matplotlib as mpl
import numpy as np
import seaborn as sns
from matplotlib import pyplot as plt
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

P = ParamSpec("P")

# Okabe and Ito's palette.
COLOURS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000", "#F0E442"]
GREY = "#666666"
STYLE = {
    **sns.axes_style("whitegrid"),
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.family": ["DejaVu Sans"],
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "text.parse_math": False,  # "$5 or $10" is a response, not a formula
}


def house_style() -> dict[Any, Any]:
    """The style, without the settings that the user has changed from matplotlib's defaults."""
    return {key: STYLE[key] for key in STYLE if mpl.rcParams[key] == mpl.rcParamsDefault[key]}


def styled(draw: Callable[P, Figure]) -> Callable[P, Figure]:
    """Draw in the house style, also in a script, and leave matplotlib's settings as they were."""

    @wraps(draw)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> Figure:
        with mpl.rc_context(house_style()):
            return draw(*args, **kwargs)

    return wrapper


def panels(
    count: int = 1,
    *,
    columns: int = 2,
    height: float = 3.4,
    sharex: bool = False,
    sharey: bool = False,
) -> tuple[Figure, list[Axes]]:
    """A page-wide figure with `count` panels."""
    columns = min(columns, count)
    rows = math.ceil(count / columns)
    # pyplot teaches the notebook to display figures. Closed, this one shows once, when it is asked.
    figure = plt.figure(figsize=(9 if columns > 1 else 7, height * rows))
    plt.close(figure)
    figure.set_layout_engine("constrained", wspace=0.06, hspace=0.06)
    axes = list(np.ravel(figure.subplots(rows, columns, sharex=sharex, sharey=sharey)))
    for spare in axes[count:]:
        spare.remove()
    return figure, axes[:count]


def shared_legend(figure: Figure, columns: int = 4) -> Figure:
    """Replace the panels' legends by one below them."""
    entries: dict[str, Artist] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
        if legend := axes.get_legend():
            legend.remove()
    figure.legend(list(entries.values()), list(entries), loc="outside lower center", ncols=columns)
    return figure

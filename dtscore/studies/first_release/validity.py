"""A figure and a text of the first release's notebook 11."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.figure import Figure

from dtscore.reporting.style import GREY, panels, styled
from dtscore.reporting.wording import joined
from dtscore.studies.scorer import validity_findings


@styled
def scores_figure(tables: Mapping[str, pd.DataFrame]) -> Figure:
    """Held-out scores against mean ratings, a panel per data set."""
    figure, axes = panels(len(tables))
    for panel, (name, table) in zip(axes, tables.items(), strict=True):
        alpha = min(0.6, max(150 / len(table), 0.04))
        panel.scatter(table["predicted"], table["rating"], s=12, alpha=alpha, linewidths=0)
        panel.axline((table["rating"].mean(),) * 2, slope=1, color=GREY, linewidth=1)
        panel.set(title=name, xlabel="Machine score", ylabel="Mean rating")
    return figure


def methods(tables: Mapping[str, pd.DataFrame], encoder: str, model: str, seed: int) -> str:
    used = joined(validity_findings.identifiers(encoder, model, seed))
    return f"{validity_findings.procedure(tables)} The analysis used {used}."

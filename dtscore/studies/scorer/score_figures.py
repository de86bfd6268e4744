"""The figure of the report on scored responses."""

import numpy as np
from matplotlib.figure import Figure

from dtscore.reporting.style import panels, shared_legend, styled
from dtscore.scoring import Scores


@styled
def originality_figure(scores: Scores) -> Figure:
    """A histogram of the scores, stacked by whether they are flagged."""
    rows = scores.rows.dropna(subset="originality")
    suspect = rows["non_answer"] != ""
    kinds = {
        "not flagged": ~rows["review"],
        "low confidence": rows["review"] & ~suspect,
        "likely non-answer": suspect,
    }
    figure, (panel,) = panels()
    low, high = scores.scorer.model.scale
    stacks = [rows.loc[chosen, "originality"].clip(low, high) for chosen in kinds.values()]
    panel.hist(stacks, np.linspace(low, high, 21).tolist(), stacked=True, label=list(kinds))
    panel.set(xlabel="Originality", ylabel="Responses")
    panel.yaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    return shared_legend(figure)

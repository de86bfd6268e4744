"""Sentences for the validity and fairness report."""

from collections.abc import Mapping
from importlib.metadata import version

import pandas as pd

from dtscore.datasets.account import counted
from dtscore.modeling.folds import FOLDS, held_out_by
from dtscore.reporting import show
from dtscore.reporting.wording import joined, statistic
from dtscore.scoring import load_scorer
from dtscore.stats.validity import RESAMPLES, Evidence
from dtscore.studies.ha_nehm.concept_findings import wide

_TOGETHER = {"participant": "each participant's responses", "text": "identical responses"}
_GROUPING = ["dataset", "by"]
_USUAL_RELIABILITY = 0.7
_DSM_LIMIT = 0.1  # where RSMTool draws its line


def present(evidence: Evidence, caption: str, save: str) -> None:
    """Show and save the rows that the data can give, then the reasons for those they cannot."""
    if len(evidence.table):
        show.table(evidence.table, caption, save=save)
    for reason in evidence.left_out:
        show.text(reason)


def headline(agreement: Evidence, persons: Evidence) -> str:
    """Per data set: r for all responses, unseen ones and people, as far as they are known."""
    clauses = []
    for name, rows in agreement.table.query("statistic == 'r'").groupby("dataset", sort=False):
        r = rows.set_index("responses")["value"].dropna()
        if "all" not in r:
            clauses.append(f"on {name}, r is undefined because the scores do not vary")
            continue
        clause = f"on {name}, r = {r['all']:.2f} per response"
        if "unseen" in r:
            clause += f" ({r['unseen']:.2f} for responses unseen in training)"
        for people in persons.table.itertuples():
            clause += f" and {people.r:.2f} per person" if people.dataset == name else ""
        clauses.append(clause)
    return f"Held-out machine scores against the mean rating: {'; '.join(clauses)}."


def estimate(value: float, low: float, high: float) -> str:
    """A correlation or a reliability with its interval, as APA style writes them."""
    return f"{statistic(value)} [{statistic(low)}, {statistic(high)}]"


def reliability_verdict(reliability: pd.DataFrame) -> str:
    """What the lower of one judge's reliabilities allows."""
    found = joined(
        f"{statistic(row.reliability)} across {row.across}" for row in reliability.itertuples()
    )
    weakest = reliability.loc[reliability["reliability"].idxmin()]
    usual = f"the {statistic(_USUAL_RELIABILITY)} that is usually asked for in research"
    if weakest["low"] >= _USUAL_RELIABILITY:
        verdict = f"That is above {usual}."
    elif weakest["high"] < _USUAL_RELIABILITY:
        verdict = (
            f"Across {weakest['across']} that is below {usual}, so correlations with other "
            "measures will be too small."
        )
    else:
        verdict = f"These data cannot tell whether it reaches {usual}."
    return f"People's mean scores have a reliability of {found}. {verdict}"


def beside_raters(raters: Evidence) -> str:
    """Whether the machine would do in one rater's place, on unseen responses where possible."""
    if raters.table.empty:
        return ""
    pairs = raters.table.query("against == 'one rater'")
    pairs = pairs.drop_duplicates(["dataset", "judge"], keep="last")
    r = pairs.pivot(index=["dataset", "responses"], columns="judge", values="r").dropna()
    return " ".join(
        f"On {row.responses} responses of {row.dataset}, a rater correlates {row.machine:.2f} with "
        f"the machine and {row.rater:.2f} with another rater."
        for row in r.reset_index().itertuples()
    )


def criterion(correlations: Evidence) -> str:
    """Whether either kind of person score is clearly nearer to each criterion."""
    if correlations.table.empty:
        return ""
    sentences = []
    for (name, measure), rows in correlations.table.groupby(["dataset", "criterion"], sort=False):
        raters, machine, gap = rows.itertuples()
        verdict = "is more than chance" if gap.low > 0 or gap.high < 0 else "could be chance"
        sentences.append(
            f"On {name}, {measure} correlates {machine.r:.2f} with the machine's person scores and "
            f"{raters.r:.2f} with the raters'; the difference {verdict}."
        )
    return " ".join(sentences)


def present_subgroups(errors: Evidence, save: str) -> None:
    """As `present`, but with a table for each grouping and a row for each group."""
    if len(errors.table):
        show.save(errors.table, save)
        cells = errors.table.apply("{0.value:.2f} ({0.low:.2f} to {0.high:.2f})".format, axis=1)
        for (name, by), rows in errors.table.assign(cell=cells).groupby(_GROUPING, sort=False):
            about = list(rows[["subgroup", "participants", "responses"]].dropna(axis=1))
            show.table(wide(rows, about, "statistic", "cell"), f"Error by {by} on {name}.")
    for reason in errors.left_out:
        show.text(reason)


def fairness(errors: pd.DataFrame) -> str:
    """Which subgroups the machine places differently from the raters."""
    dsm = errors.query("statistic == 'DSM'")
    clear, large = (dsm["low"] > 0) | (dsm["high"] < 0), dsm["value"].abs() > _DSM_LIMIT
    named = [
        f" On {row.dataset}, the machine places {row.by} “{row.subgroup}” {abs(row.value):.2f} "
        f"standard deviations {'higher' if row.value > 0 else 'lower'} than the raters do."
        for row in dsm[clear].itertuples()
    ]
    return (
        f"Of {counted(len(dsm), 'subgroup')}, the DSM is beyond ±{_DSM_LIMIT} for {large.sum()}, "
        f"and its interval excludes zero for {clear.sum()}. By chance alone, one interval in "
        f"twenty does.{''.join(named)}"
    )


def methods(tables: Mapping[str, pd.DataFrame], encoder: str, model: str, seed: int) -> str:
    data = "; ".join(
        f"{name}: {counted(len(table), 'response')}, {_TOGETHER[held_out_by(table)]} in one fold"
        for name, table in tables.items()
    )
    saved = (
        f" The saved model was fitted once more. {load_scorer(model).description}" if model else ""
    )
    return (
        f"The scorer of dtscore {version('dtscore')}, with the frozen encoder {encoder}, was "
        f"refitted in each of {FOLDS} folds, so that no response was scored by a model that had "
        f"seen its rating ({data}; seed {seed}).{saved} A response is unseen if no training row "
        "had its prompt and words. Quadratic weighted kappa, the standardised mean difference, "
        "PRMSE and the difference of standardised means were computed on "
        "unrounded scores as in RSMTool. The ceiling is the square root of the reliability of the "
        "mean rating. A person's score is the mean over their responses. Its reliability is "
        "ICC(1,k) over responses, centred within prompts, and Cronbach's alpha over prompts. "
        "Intervals are 95%: F intervals for reliabilities, Fisher's for correlations among people, "
        "t intervals clustered by participant for subgroups, and otherwise percentiles of "
        f"{RESAMPLES:,} resamples of participants (of responses, where there are no participants). "
        "They take the fitted models as given."
    )

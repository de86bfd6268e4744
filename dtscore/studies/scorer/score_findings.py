"""Tables and sentences for the report on scored responses."""

import re
from importlib.metadata import version

import pandas as pd

from dtscore.datasets.account import counted, listed
from dtscore.datasets.scored import HUMAN_RATING
from dtscore.features.spaces import space_name
from dtscore.reporting import show
from dtscore.scoring import Scores
from dtscore.scoring.scorer import SHIPPED_TRAINING_SET
from dtscore.stats.metrics import correlation

_SHOWN = ["prompt", "response", "originality", "originality_low", "originality_high"]
_QUOTED_CELL = re.compile(r" \('.{0,30}'\)", re.DOTALL)


def introduce(scores: Scores, show_text: bool) -> None:
    """How the file was read, which model scored it, and every warning."""
    source, table = scores.responses.source, pd.DataFrame()
    warnings = [w if show_text else _QUOTED_CELL.sub("", w) for w in source["warnings"]]
    table.attrs["source"] = source | {"warnings": [*warnings, *scores.warnings]}
    show.sources({source["name"]: table})
    show.text(scores.scorer.description)


def headline(scores: Scores) -> str:
    rows = scores.rows
    caution = " The report's warnings limit what these scores mean." if scores.warnings else ""
    return (
        f"The mean originality of {counted(rows['originality'].count(), 'response')} is "
        f"{rows['originality'].mean():.2f}; a person should check {rows['review'].sum():,} of "
        f"them, with {counted((rows['non_answer'] != '').sum(), 'likely non-answer')}.{caution}"
    )


def by_prompt(scores: Scores) -> pd.DataFrame:
    rows = scores.rows.dropna(subset="originality")
    rows = rows.assign(width=rows["originality_high"] - rows["originality_low"])
    summary = rows.groupby("prompt").agg(
        known_to_model=("known_prompt", lambda known: "yes" if known.all() else "no"),
        responses=("originality", "size"),
        mean=("originality", "mean"),
        SD=("originality", "std"),
        interval_width=("width", "mean"),
        flagged=("review", "sum"),
    )
    return summary.reset_index()


def extremes(scores: Scores, count: int = 5) -> pd.DataFrame:
    """The highest and lowest scores among the distinct responses that count as answers."""
    rows = scores.rows[scores.rows["counts"]].drop_duplicates(["prompt", "response"])
    rows = rows.sort_values("originality", ascending=False)[_SHOWN]
    return pd.concat([rows[:count], rows[count:][-count:]])


def reasons(scores: Scores) -> pd.DataFrame:
    flagged = scores.rows[scores.rows["review"]]
    return flagged["review_reason"].value_counts().reset_index(name="responses")


def most_doubtful(scores: Scores, count: int = 15) -> pd.DataFrame:
    """Likely non-answers first, then the largest expected errors."""
    rows = scores.rows[scores.rows["review"]].drop_duplicates(["prompt", "response"])
    rows = rows.assign(suspect=rows["non_answer"] != "")
    rows = rows.sort_values(["suspect", "expected_error"], ascending=False)
    return rows[[*_SHOWN[:3], "review_reason"]].head(count)


def audit(scores: Scores) -> str:
    size = counted(scores.rows["audit"].sum(), "row")
    return " ".join(scores.notes[1:]) or f"No human rating has been entered. The audit has {size}."


def people(scores: Scores, by: list[str], top_k: int) -> None:
    """The spread of the overall person scores; no participant is named."""
    if "participant" not in scores.rows or (scores.rows["participant"] == "").all():
        return show.text("The file names no participants, so there are no person scores.")
    table = scores.people(by, top_k).loc[:, "fluency" : f"originality_top{top_k}"].astype(float)
    summary = table.agg(["count", "mean", "std", "min", "max"]).T.astype({"count": int})
    summary = summary.rename(columns={"count": "rows", "std": "SD"}).reset_index(names="score")
    per = f" and {listed(by)}" if by else ""
    show.table(summary, f"Person scores, one row per participant{per}.", digits=2)


def learner_agreement(scores: Scores, learner: str, rated: str) -> str:
    if not learner:
        return "No learner was asked for in this run."
    by_learner = scores.responses.rows[f"originality_{learner}"]
    both = scores.rows.assign(learner=by_learner).dropna(subset="learner")
    r = correlation(both["learner"], both["originality"])
    return (
        f"Trained on {rated}, the {learner} model gives a mean of {by_learner.mean():.2f} on that "
        "file's scale" + ("." if pd.isna(r) else f", and correlates {r:.2f} with the scorer.")
    )


def methods(scores: Scores, review_share: float, top_k: int) -> str:
    scorer, rows = scores.scorer, scores.rows
    rated, (sortings, kinds, _) = rows[HUMAN_RATING].count(), scorer.categories.shape
    persons = (
        " Person scores leave out likely non-answers that no person rated. Fluency is the number "
        "of ideas, elaboration their mean number of words, and flexibility the number of "
        f"semantic categories that they fall in (of {kinds}, averaged over {sortings} clusterings "
        "of the training responses); originality is "
        f"their mean, their maximum, and the mean of the best {top_k} for each prompt."
    )
    return (
        f"The originality of {counted(rows['originality'].count(), 'response')} was scored with "
        f"dtscore {version('dtscore')}, by Gaussian process regression on the frozen sentence "
        f"encoder {scorer.model.encoder}. {scorer.description} {scorer.about['credit']} "
        f"{scorer.accuracy} Each score has a 90% conformal interval. The {review_share:.0%} with "
        "the largest expected error and all likely non-answers were flagged for review "
        f"({rows['review'].sum():,} in all), and {rows['audit'].sum():,} were drawn at random for "
        f"an audit. {audit(scores) if rated else 'No score was replaced by a human rating.'}"
        + persons
        * ("participant" in rows)
    )


def learner_methods(learner: str, rated: str, space: str, budget: int, seed: int) -> str:
    return (
        f"The {learner} model used all features of Buczak et al. in the space {space_name(space)}. "
        f"It was tuned on {rated} by random search over {budget} candidates, with identical "
        f"responses in one fold (seed {seed}), and then refitted to all its rows."
    )


def works(scores: Scores, learner: str) -> list[str]:
    """The keys of the references that this run rests on."""
    shipped = scores.scorer.about["trained_on"] == SHIPPED_TRAINING_SET
    keys = ["ha-nehm", "lei-2018", "reimers-2019"]
    return keys + ["organisciak-2023"] * shipped + ["buczak-2023"] * bool(learner)

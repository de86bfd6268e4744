"""Scoring a user's table, and writing what comes of it."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from dtscore.datasets import (
    ReadOptions,
    Responses,
    check_output,
    read_responses,
    require_participants,
    to_numbers,
    write_table,
)
from dtscore.datasets.account import Account, counted, listed
from dtscore.datasets.columns import named_column
from dtscore.datasets.files import read_sheets
from dtscore.datasets.options import Reading
from dtscore.datasets.scored import HUMAN_RATING, our_columns
from dtscore.datasets.sources import Source
from dtscore.errors import InputError
from dtscore.scoring import review
from dtscore.scoring.people import person_scores
from dtscore.scoring.scorer import Scorer
from dtscore.scoring.shipped import load_scorer

Output = str | Path | None

_SCORES = ["originality", "originality_low", "originality_high"]
_COLUMNS = [*_SCORES, "review", "review_reason", "audit", HUMAN_RATING, "final_score"]
_FAR_SHARE, _FEWEST_TO_JUDGE = 0.4, 10


@dataclass(frozen=True)
class Scores:
    """A scored table. `notes` and `warnings` say what was found."""

    scorer: Scorer
    notes: list[str]
    warnings: list[str]
    responses: Responses = field(repr=False)
    rows: pd.DataFrame = field(repr=False)  # the tidy table with all that is known of each row

    @property
    def table(self) -> pd.DataFrame:
        """The user's table with the scores beside it."""
        return self.responses.with_columns(self.rows[_COLUMNS])

    def people(self, by: Sequence[str] | str = (), top_k: int = 2) -> pd.DataFrame:
        """One row per participant, or per participant and value of the `by` columns."""
        if top_k < 1:
            raise InputError(f"top_k is {top_k}; it must be 1 or more.")
        by = person_keys(self.responses, [by] if isinstance(by, str) else by)
        unused = [name for name in self.responses.rows if name not in self.responses.used]
        named = self.rows["participant"] != ""
        own = self.responses.rows.loc[named, list(dict.fromkeys([*by, *unused]))]
        return person_scores(self.rows[named], own, by, top_k)

    def to_rate(self) -> pd.DataFrame:
        """The flagged and audit rows that have no rating yet, as a blind sheet."""
        rows = self.rows[self.rows[HUMAN_RATING].isna() & ~self.rows["invalid"]]
        return review.blind_sheet(rows[rows["review"] | rows["audit"]])

    def write(
        self,
        out: Output,
        *,
        people: Output = None,
        to_rate: Output = None,
        by: Sequence[str] | str = (),
        top_k: int = 2,
    ) -> list[Path]:
        """Write the tables that have a path, but none if one would replace an input or a rating."""
        check_outputs([out, people, to_rate], self.responses.paths)
        makers = [(out, lambda: self.table), (people, lambda: self.people(by, top_k))]
        tables = {Path(path): make() for path, make in [*makers, (to_rate, self.to_rate)] if path}
        for path, table in tables.items():
            if _ratings_in(path) - _ratings(table):
                raise InputError(
                    f"{path} holds ratings in {HUMAN_RATING} that would be lost. Choose another "
                    "output name; to use them, score that file, or give a sheet to --ratings."
                )
        for path, table in tables.items():
            write_table(table, path)
        return list(tables)


def score(
    source: Source | Responses,
    *,
    model: str | Path | Scorer | None = None,
    reading: Reading = None,
    review_share: float = 0.1,
    audit: int | None = None,
    ratings: str | Path | None = None,
) -> Scores:
    """Score a file, several files or a DataFrame; docs/scorer.md explains the arguments."""
    if not 0 <= review_share <= 1:
        raise InputError(f"The review share is {review_share}; give 0 to 1, such as 0.1 for 10%.")
    if audit is not None and audit < 0:
        raise InputError(f"The audit cannot have {audit} rows; give 0 or more.")
    options = ReadOptions.of(reading)
    responses = source if isinstance(source, Responses) else read_responses(source, options)
    if ratings:
        responses = review.with_sheet(responses, ratings, options)
    scorer = model if isinstance(model, Scorer) else load_scorer(model)

    rows = responses.tidy.assign(**{HUMAN_RATING: responses.earlier.get(HUMAN_RATING, np.nan)})
    answered = rows["response"] != ""
    assessed = scorer.assess(rows[answered]).drop(columns=["prompt", "response"])
    assessed[_SCORES] = assessed[_SCORES].round(2)
    assessed["review_reason"] = review.review_reasons(assessed, review_share)
    assessed["audit"] = review.draw_audit(responses.earlier[answered], audit)
    rows = rows.join(assessed).fillna({"review_reason": "", "non_answer": ""})
    rows["review"], rows["audit"] = rows["review_reason"] != "", rows["audit"].eq(True)
    # A person's rating overrules the suspicion that a row is no answer.
    believed = (rows["non_answer"] == "") | rows[HUMAN_RATING].notna()
    rows["counts"] = answered & believed & ~rows["invalid"]

    account = Account([_summary(rows)], _warnings(rows, assessed, scorer))
    rows["final_score"] = review.final_scores(rows, scorer.model.scale, options.scale, account)
    return Scores(scorer, account.notes, account.warnings, responses, rows)


def check_outputs(outputs: Sequence[Output], inputs: Sequence[str | Path]) -> None:
    """Refuse tables that could not be written, or would replace an input or one another."""
    paths = [Path(path) for path in outputs if path]
    if len({path.expanduser().resolve() for path in paths}) < len(paths):
        raise InputError("--out, --people and --to-rate each need a file of their own.")
    for path in paths:
        check_output(path, inputs)


def person_keys(responses: Responses, by: Sequence[str]) -> list[str]:
    """The `by` columns as the table spells them, once it is clear that people can be scored."""
    require_participants(responses.tidy, "Person scores")
    if (responses.tidy["participant"] == "").all():
        raise InputError("Person scores: every participant id is blank. See --participant-column.")
    label, columns = responses.source["name"], [*responses.rows]
    return list(dict.fromkeys(named_column(label, columns, name, "by") for name in by))


def _summary(rows: pd.DataFrame) -> str:
    empty, suspect = (rows["response"] == "").sum(), (rows["non_answer"] != "").sum()
    return (
        f"Scored {counted(len(rows) - empty, 'response')}"
        + (f" and left {counted(empty, 'empty row')} without a score" if empty else "")
        + f". Flagged {rows['review'].sum():,} for review, with "
        f"{counted(suspect, 'likely non-answer')}, and drew {rows['audit'].sum():,} for the audit."
    )


def _warnings(rows: pd.DataFrame, assessed: pd.DataFrame, scorer: Scorer) -> list[str]:
    warnings = []
    if len(new := rows["prompt"][assessed.index[~assessed["known_prompt"]]].unique()):
        warnings.append(
            f"The model was not trained on {listed(new, 8)}. Scores for a new prompt are less "
            "accurate and may be too high or too low as a whole, so their intervals are wider. "
            f"It knows {listed(scorer.model.prompts, 25)}."
        )
    strange = (assessed["unfamiliar"] | (assessed["non_answer"] != "")).mean()
    if strange > _FAR_SHARE and len(assessed) >= _FEWEST_TO_JUDGE:
        warnings.append(
            f"This file is far from the model's training data: {strange:.0%} of its responses are "
            "unlike those or read like non-answers, as in another language or task. Do not trust "
            "the scores or their intervals; rate some responses and use `dtscore train`."
        )
    if "participant" in rows and (nameless := (rows["participant"][assessed.index] == "").sum()):
        warnings.append(
            f"Person scores leave out {counted(nameless, 'row')} without a participant."
        )
    return warnings


def _ratings_in(path: Path) -> Counter:
    with suppress(InputError):  # a file that is missing or no table holds no ratings
        sheets = read_sheets(path.expanduser(), path.name, ReadOptions(), Account())
        return sum((_ratings(sheet.cells) for sheet in sheets), Counter())
    return Counter()


def _ratings(table: pd.DataFrame) -> Counter:
    """How often each rating, or whatever else was typed in its place, occurs."""
    if not (name := our_columns([*table]).get(HUMAN_RATING)):
        return Counter()
    cells = table[name].dropna().astype(str).str.strip()
    cells = cells[cells != ""]
    numbers = to_numbers(cells)
    return Counter([*numbers.dropna(), *cells[numbers.isna()]])

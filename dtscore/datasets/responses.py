"""Reading responses while keeping every row and column that the user has."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from dtscore.datasets import names, scored
from dtscore.datasets.account import Account, counted, listed
from dtscore.datasets.catalogue import catalogue_name
from dtscore.datasets.columns import named_column
from dtscore.datasets.options import Reading, ReadOptions
from dtscore.datasets.ratings import find_raters, read_ratings
from dtscore.datasets.sources import Source, open_source
from dtscore.datasets.stacking import parts_of_file, stack
from dtscore.datasets.values import tidy_values
from dtscore.errors import InputError, quotation

_PROMPTS_SHOWN = 25


@dataclass
class Responses:
    """A user's table and what was read from it, row for row.

    `rows` is their table as text, one row per response. `tidy` has `participant` (if any),
    `prompt`, `response`, `invalid` and, where there are raters, `rating` and `rater1..k`.
    `earlier` has any raters' `human_rating` columns and those of an earlier scoring run, as text.
    """

    rows: pd.DataFrame
    tidy: pd.DataFrame
    earlier: pd.DataFrame
    source: dict[str, Any]
    paths: list[Path]
    used: list[str]  # the columns of `rows` that went into `tidy`

    def understood(self) -> list[str]:
        """A few lines to check before any long work: who answered, to what, and an example."""
        answered = self.tidy[self.tidy["response"] != ""]
        by_prompt = answered.groupby("prompt", sort=False)["response"].agg(["size", "first"])
        people = "no participants' ids"
        if "participant" in self.tidy:
            people = counted(len(set(self.tidy["participant"]) - {""}), "participant")
        size = f"{counted(len(answered), 'response')} to {counted(len(by_prompt), 'prompt')}"
        lines = [f"Read {size}, with {people}:"]
        for prompt, count, example in by_prompt.head(_PROMPTS_SHOWN).itertuples():
            lines.append(f"  {prompt}: {counted(count, 'response')}{quotation(example)}")
        if len(rest := by_prompt["size"][_PROMPTS_SHOWN:]):
            more = counted(len(rest), "more prompt")
            lines.append(f"  and {more}, with {rest.min():,} to {rest.max():,} responses each")
        return lines

    def beside_own_columns(self) -> pd.DataFrame:
        """`tidy` with the user's columns that did not go into it."""
        unused = [name for name in self.rows if name not in (*self.used, *self.tidy)]
        return self.tidy.join(self.rows[unused])

    def with_columns(self, ours: pd.DataFrame) -> pd.DataFrame:
        """The user's table and our columns; ours is `dtscore_<name>` where a name is taken."""
        table = self.rows.copy()
        for name, column in ours.items():
            table[names.free_name(name, table)] = column
        return table


def read_responses(sources: Source, reading: Reading = None) -> Responses:
    """Read responses for scoring: no row is left out, and unclear ratings are no obstacle."""
    return read(sources, reading, rated=False)


def read(source: Source, reading: Reading, *, rated: bool) -> Responses:
    opened = open_source(source, reading)
    options, account, label = opened.options, opened.account, opened.about["name"]
    layout = Account() if catalogue_name(source) else account  # nobody need check our own files
    parts = [part for sheets in opened.files for part in parts_of_file(sheets, options, layout)]
    rows, roles = stack(parts, layout)
    tidy = tidy_values(rows, roles, options, account).astype(str).reset_index(drop=True)
    if (tidy["response"] == "").all():
        raise InputError(
            f"Every cell of '{roles['response']}' in {label} is empty. "
            "If the responses are in another column, name it with --response-column."
        )
    ours = scored.our_columns([*rows])

    raters: list[str] = []
    try:
        if not any(part.reshaped for part in parts):
            raters = _raters(label, rows, [*roles.values(), *ours.values()], options)
        if rated and not raters:
            raise InputError(
                f"No ratings were recognised in {label}, whose columns are {listed(rows)}. "
                "Name them with --raters; they need a file with one row per response."
            )
    except InputError:
        if rated or options.raters or options.invalid:
            raise
        account.notes.append("Ratings were not read, as there are several kinds; --raters picks.")
    tidy["invalid"] = False
    opened.about["raters"] = _rater_names(raters, opened.about.get("raters", {}))
    if raters:
        ratings, tidy["invalid"] = read_ratings(rows[raters], options, account)
        tidy["rating"] = ratings.mean(axis="columns").mask(tidy["invalid"])
        tidy[[f"rater{number + 1}" for number in range(len(raters))]] = ratings.to_numpy()
        account.notes.append(f"The rating is {'the mean of ' * (len(raters) > 1)}{listed(raters)}.")
    if len(raters) == 1:
        _warn_of_row_per_rating(rows, roles, account)

    rows = rows.astype(str).reset_index(drop=True)
    earlier = rows[list(ours.values())].set_axis(list(ours), axis="columns")
    rows = rows.drop(columns=list(ours.values()))
    tidy.loc[tidy["prompt"] == "", "response"] = ""  # a use of nothing cannot be scored
    about = opened.about
    about["warnings"] = list(dict.fromkeys(about["warnings"]))
    tidy.attrs["source"] = about
    return Responses(rows, tidy, earlier, about, opened.paths, [*roles.values(), *raters])


def _raters(label: str, rows: pd.DataFrame, taken: list[str], options: ReadOptions) -> list[str]:
    named = [named_column(label, [*rows], name, "raters") for name in options.raters]
    return list(dict.fromkeys(named)) or find_raters(
        label, rows, [column for column in rows if column not in taken]
    )


def _rater_names(raters: list[str], earlier: dict[str, str]) -> dict[str, str]:
    """The user's name for each of `rater1..k`. A tidy table that is read again has them already."""
    return {f"rater{number}": earlier.get(name, name) for number, name in enumerate(raters, 1)}


def _warn_of_row_per_rating(rows: pd.DataFrame, roles: dict[str, str], account: Account) -> None:
    who = [column for column in rows if names.key(column).removesuffix("id") in names.RATER]
    if who and rows.duplicated(list(roles.values())).mean() >= 0.4:
        account.warnings.append(
            f"The table seems to have one row per rating, by '{who[0]}', and each row was read as "
            "a response. Give each rater a column first; docs/input.md shows how."
        )

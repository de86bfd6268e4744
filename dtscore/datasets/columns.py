"""Which column holds the participant, the prompt and the response."""

from collections.abc import Sequence

import pandas as pd

from dtscore.datasets import names
from dtscore.datasets.account import Account, listed
from dtscore.datasets.cells import mostly_numbers
from dtscore.datasets.files import Sheet
from dtscore.datasets.header import is_filled
from dtscore.datasets.options import ReadOptions
from dtscore.errors import InputError, flag

_NEARLY_UNIQUE = 0.9


class NoResponses(InputError):
    """A table has no column of responses, so in a workbook it may be a sheet of something else."""


def named_column(label: str, columns: Sequence[str], name: str, option: str) -> str:
    """The column that the user named, in whatever case."""
    alike = [column for column in columns if names.key(column) == names.key(name)]
    if name in columns or len(alike) == 1:
        return name if name in columns else alike[0]
    error = NoResponses if option in ("response_column", "prompts") else InputError
    raise error(f"{label} has no column '{name}'. Give {flag(option)} one of {listed(columns)}.")


def response_column(sheet: Sheet, options: ReadOptions) -> str | None:
    if options.response_column:
        return named_column(sheet.label, [*sheet.cells], options.response_column, "response_column")
    found = _called(sheet, names.RESPONSE)
    # `idea` may number the ideas that `response` spells out.
    texts = [column for column in found if not mostly_numbers(sheet.cells[column])]
    return _only(sheet, texts or found, "response")


def prompt_column(sheet: Sheet, options: ReadOptions) -> str | None:
    if options.prompt_column:
        return named_column(sheet.label, [*sheet.cells], options.prompt_column, "prompt_column")
    found = [column for column in _called(sheet, names.PROMPT) if is_filled(sheet.cells[column])]
    if len(found) > 1 and _same_groups(sheet, found):
        # Words win over the codes that go with them.
        words = {tuple(sheet.cells[c]): c for c in found if not mostly_numbers(sheet.cells[c])}
        found = list(words.values()) or found
    return _only(sheet, found, "prompt")


def participant_column(
    sheet: Sheet, options: ReadOptions, account: Account, *, row_per_response: bool
) -> str | None:
    if name := options.participant_column:
        return named_column(sheet.label, [*sheet.cells], name, "participant_column")
    found = []
    for column in _called(sheet, names.PARTICIPANT):
        ids = sheet.cells[column].str.strip()
        ids = ids[ids != ""]
        may_number_rows = row_per_response and names.key(column) in names.ANY_ID
        if may_number_rows and ids.nunique() > _NEARLY_UNIQUE * len(ids):
            account.notes.append(
                f"{sheet.label}: '{column}' differs in nearly every row, so it is no participant."
            )
        elif len(ids):
            found.append(column)
    # Qualtrics' own id serves only where the survey asked for none.
    found = [column for column in found if names.key(column) != "responseid"] or found
    return _only(sheet, found[:1] if _same_groups(sheet, found) else found, "participant")


def require_participants(table: pd.DataFrame, purpose: str) -> None:
    """Ask for the participants' column if `purpose`, such as "Person scores", must go without."""
    if "participant" not in table:
        name = table.attrs.get("source", {}).get("name", "the table")
        raise InputError(
            f"{purpose}: participants are needed, and no column of {name} was recognised as their "
            "id. Name it with --participant-column (in a study file, reading: participant_column)."
        )


def _called(sheet: Sheet, usual: Sequence[str]) -> list[str]:
    found = [column for column in sheet.cells if names.key(column) in usual]
    return sorted(found, key=lambda column: usual.index(names.key(column)))


def _same_groups(sheet: Sheet, columns: Sequence[str]) -> bool:
    return len({pd.factorize(sheet.cells[column])[0].tobytes() for column in columns}) == 1


def _only(sheet: Sheet, found: Sequence[str], role: str) -> str | None:
    if len(found) > 1:
        raise InputError(
            f"In {sheet.label}, the {role} could be in any of {listed(found)}. "
            f"Pick one with --{role}-column."
        )
    return found[0] if found else None

"""The flags by which a report relates person scores to what else is known of the people."""

from pathlib import Path
from typing import Annotated, Any

import pandas as pd
import typer

from dtscore.datasets import ReadOptions
from dtscore.errors import InputError, flag

_PANEL = "Relating scores to other measures, in the report"

PersonVariables = Annotated[
    Path | None,
    typer.Option(
        help="A table with a row per participant. Its columns are used unless you name some.",
        metavar="FILE",
        rich_help_panel=_PANEL,
    ),
]
Criterion = Annotated[
    list[str] | None,
    typer.Option(
        help="A column with a number per participant; may be repeated.",
        metavar="COLUMN",
        rich_help_panel=_PANEL,
    ),
]
Subgroups = Annotated[
    list[str] | None,
    typer.Option(
        help="A column that sorts participants into groups; may be repeated.",
        metavar="COLUMN",
        rich_help_panel=_PANEL,
    ),
]


def people_parameters(
    rows: pd.DataFrame,
    reading: ReadOptions,
    report: Path | None,
    person_variables: Path | None,
    criterion: list[str] | None,
    subgroups: list[str] | None,
) -> dict[str, Any]:
    """The flags as a notebook's parameters, checked against `rows` before the long work starts."""
    source = str(person_variables or "")
    given = {"person_variables": source, "criterion": criterion or [], "subgroups": subgroups or []}
    if not any(given.values()):
        return given
    if not report:
        first = next(name for name in given if given[name])
        raise InputError(f"{flag(first)} serves the report. Add --report report.html.")

    from dtscore.studies.scorer.validity_data import known_of_people

    known = known_of_people(rows, source, criterion or [], subgroups or [], reading)
    for sentence in known.variables.attrs["warnings"]:
        typer.echo(f"Warning: {sentence}", err=True)
    return given

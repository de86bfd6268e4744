"""Rated responses beside what is known of the people who gave them."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from dtscore.datasets import load_dataset, load_datasets, load_people, read_person_variables
from dtscore.datasets.catalogue import catalogue_name
from dtscore.datasets.columns import require_participants
from dtscore.errors import InputError, nearest, option
from dtscore.scoring import load_scorer
from dtscore.scoring.task import USES, Task
from dtscore.stats.person_estimates import FEWEST

_MOST_CHOSEN = 12  # a questionnaire's hundred items would bury the report


def load_with_people(
    sources: Sequence[str | list[str]], reading: Mapping[str, Any] | None = None
) -> dict[str, pd.DataFrame]:
    """`load_datasets`, with what a catalogue set records of each participant on every row.

    A list among the sources is read as one data set, as `dtscore train` reads its files.
    """
    options = dict(reading or {})
    groups = [source if isinstance(source, list) else [source] for source in sources]
    stacked = [load_dataset(group, options) for group in groups if len(group) != 1]
    singles = [group[0] for group in groups if len(group) == 1]
    tables = load_datasets(singles, options) if singles or not stacked else {}
    named = {source for source in singles if isinstance(source, str) and catalogue_name(source)}
    for name, table in tables.items():
        if name in named and "participant" in table:
            people = load_people(name, options).set_index("participant")
            for column in people.columns.difference(table.columns):
                table[column] = table["participant"].map(people[column])
    return tables | {table.attrs["source"]["name"]: table for table in stacked}


def merge_person_variables(
    tables: Mapping[str, pd.DataFrame], source: str | pd.DataFrame, reading: Mapping[str, Any]
) -> pd.DataFrame:
    """Put a file's variables on each participant's rows. Returns them, a row per participant."""
    found = []
    for table in tables.values():
        require_participants(table, "A file of person-level variables")
        variables = read_person_variables(source, table["participant"], reading)
        for kind in ("notes", "warnings"):
            table.attrs["source"][kind] += variables.attrs[kind]
        analysed = r"^(participant|prompt|response|rating|rater\d+|predicted|unseen)$"
        variables = variables.drop(columns=variables.filter(regex=analysed).columns)
        for name, values in variables.items():
            table[name] = table["participant"].map(values)
        found.append(variables)
    return pd.concat(found)


def task_of(tables: Mapping[str, pd.DataFrame], model: str) -> Task:
    """The task that the model was trained for, or else alternate uses."""
    return load_scorer(model).task if model else USES


def choose_variables(
    variables: pd.DataFrame, criterion: Sequence[str], subgroups: Sequence[str]
) -> tuple[list[str], list[str]]:
    """The criteria and subgroups as named or, if none is, as the file's columns suggest.

    A column of text or of two values then sorts people into groups, and any other is a criterion.
    """
    for parameter, names in {"criterion": criterion, "subgroups": subgroups}.items():
        for name in names:
            if name not in variables:
                hint = nearest(name, variables) if len(variables.columns) else "There are none."
                raise InputError(
                    f"{option(parameter)} names {name!r}, which is no variable of the "
                    f"participants. {hint}"
                )
    if criterion or subgroups:
        return list(criterion), list(subgroups)
    numbers = [name for name in variables.select_dtypes("number") if variables[name].nunique() > 2]
    others = variables.drop(columns=numbers)
    groups = [name for name in others if (others[name].value_counts() >= FEWEST).sum() >= 2]
    return numbers[:_MOST_CHOSEN], groups[:_MOST_CHOSEN]

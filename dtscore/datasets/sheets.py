"""A table of text, as every kind of file is read."""

from dataclasses import dataclass, field

import pandas as pd


@dataclass
class Sheet:
    """One table of text cells, indexed by row number.

    `name` is a workbook's name for it, and `wording` the question that a survey asked in a column.
    """

    label: str
    cells: pd.DataFrame
    name: str | None = None
    wording: dict[str, str] = field(default_factory=dict)

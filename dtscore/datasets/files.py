"""CSV, Excel and SPSS files, and DataFrames, as tables of text."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import charset_normalizer
import pandas as pd

from dtscore.datasets import names
from dtscore.datasets.account import Account, listed
from dtscore.datasets.cells import as_text, unguard_formula
from dtscore.datasets.header import (
    TOP_ROWS,
    find_header,
    is_filled,
    known_names,
    qualtrics_rows,
    table_under_header,
    with_names,
)
from dtscore.datasets.limits import LIMITS, check_size
from dtscore.datasets.options import ReadOptions
from dtscore.errors import InputError

_ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252"}
_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
_SAVE_AGAIN = "Save it again as CSV UTF-8, .xlsx or SPSS .sav, without a password."


class NoRows(InputError):
    """A file or table has no rows of data."""


@dataclass
class Sheet:
    """One table of text cells, indexed by row number. `name` is a workbook's name for it."""

    label: str
    cells: pd.DataFrame
    name: str | None = None


def read_table(path: str | Path, sheet: str | None = None) -> pd.DataFrame:
    """Any table as text cells, "" where blank, without regard to what its columns mean."""
    options = ReadOptions(sheet=[sheet] if sheet else [])
    path = Path(path).expanduser()
    first, *others = sheets = read_sheets(path, path.name, options, Account())
    if others:
        raise InputError(
            f"{path.name} has several sheets of data: {listed(s.name for s in sheets)}. "
            "Save the one you mean as a file of its own."
        )
    return first.cells.astype(str).reset_index(drop=True)


def read_sheets(path: Path, label: str, options: ReadOptions, account: Account) -> list[Sheet]:
    """The file's tables that have rows: at least one."""
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name the files in it.")
        check_size(label, path.stat().st_size, "bytes once unpacked")
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    try:
        if content.startswith(b"PK\x03\x04"):
            sheets = list(_workbook(label, content, options.sheet, account))
        elif content.startswith((b"$FL2", b"$FL3")):
            sheets = [_spss(path, label, options.raters)]
        else:
            sheets = [_delimited(label, content, options.code_page, account)]
    except InputError:
        raise
    except Exception as error:  # the libraries raise a dozen kinds of error for a damaged file
        raise InputError(
            f"{label} is damaged or of another kind ({error}). {_SAVE_AGAIN}"
        ) from error
    if not (filled := [sheet for sheet in sheets if len(sheet.cells)]):
        raise NoRows(f"{label} is empty. It needs a header with at least one row under it.")
    return filled


def frame_as_sheet(label: str, frame: pd.DataFrame) -> Sheet:
    check_size(label, len(frame), "rows")
    if frame.empty:
        raise NoRows(f"{label} is empty. It needs at least one row.")
    if any(frame.index.names) and not set(frame.index.names) & set(frame.columns):
        frame = frame.reset_index()
    cells = frame.astype(object).map(as_text).astype(object).set_axis(range(1, len(frame) + 1))
    header = [as_text(name) for name in frame.columns]
    extra = qualtrics_rows(header, cells.head(2).to_numpy().tolist())
    return Sheet(label, with_names(cells.iloc[extra:], header))


def _delimited(label: str, content: bytes, code_page: str, account: Account) -> Sheet:
    encodings = ["utf_8", "utf_16", code_page]
    # Responses may be gibberish, so how tidy the text looks must not decide the encoding.
    readings = charset_normalizer.from_bytes(
        content, cp_isolation=encodings, threshold=float("inf"), preemptive_behaviour=False
    )
    decoded = min(readings, key=lambda match: encodings.index(match.encoding), default=None)
    if decoded is None or "\0" in (text := str(decoded))[:10]:
        raise InputError(
            f"{label} is not text in UTF-8, UTF-16 or Windows-1252: it is damaged, or of another "
            f"kind, such as an old .xls workbook. {_SAVE_AGAIN}"
        )
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(
            f"{label} is damaged: it has a NUL character in line {line}. {_SAVE_AGAIN}"
        )
    separator = max(_SEPARATORS, key=lambda candidate: _fit(text[:100_000], candidate))
    account.notes.append(
        f"{label}: {_ENCODINGS.get(decoded.encoding, code_page)} text, "
        f"separated by {_SEPARATORS[separator]}."
    )
    if text.count("\n") > LIMITS["rows"]:  # counting is much quicker than reading
        check_size(label, sum(1 for _ in _reader(text, separator)) - 1, "rows")
    rows = _rows(label, text, separator)
    return Sheet(label, table_under_header(label, rows, account, delimited=True))


def _reader(text: str, separator: str, *, strict: bool = False) -> Any:
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _fit(text: str, separator: str) -> tuple[float, ...]:
    """How well a separator explains the first rows. csv.Sniffer is misled by titles and prose."""
    if not (rows := list(islice(filter(is_filled, _reader(text, separator)), TOP_ROWS))):
        return ()
    header, *body = rows[find_header(rows) :]
    regular = sum(len(row) == len(header) for row in body)
    return known_names(header), regular * (len(header) > 1), regular, len(header)


def _rows(label: str, text: str, separator: str) -> Iterator[list[str]]:
    ends = re.escape(separator + "\r\n")
    text = re.sub(rf'"(?<=[^"{ends}]") +(?![^{ends}])', '"', text)  # spaces after a closing quote
    # Strict, because an unclosed quote would otherwise swallow the rows after it unnoticed.
    reader = _reader(text, separator, strict=True)
    line = 1
    try:
        for row in reader:
            yield [unguard_formula(cell) for cell in row]
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"Line {line} of {label} has a stray quotation mark or a far too long cell ({error}). "
            "Mend that line, or open the file in a spreadsheet and save it again."
        ) from None


def _workbook(label: str, content: bytes, picked: Sequence[str], log: Account) -> Iterator[Sheet]:
    import openpyxl  # slow to import, and most files are CSV

    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        check_size(label, sum(part.file_size for part in archive.infolist()), "bytes once unpacked")
    with warnings.catch_warnings(action="ignore"):  # about styles and other things we do not read
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        titles = {sheet.title.strip().casefold(): sheet for sheet in book.worksheets}
        if unknown := [name for name in picked if name.casefold() not in titles]:
            raise InputError(
                f"{label} has no sheet {listed(unknown)}. "
                f"Give --sheet one of {listed(book.sheetnames)}."
            )
        titles.pop("instructions", None)  # as in the sheet that raters fill in
        for sheet in [titles[name.casefold()] for name in picked] or titles.values():
            sheet.reset_dimensions()  # some programs state them wrongly
            grid = ([_unescaped(as_text(cell)) for cell in row] for row in sheet.values)
            where = f"{label}, sheet '{sheet.title}'"
            table = table_under_header(where, grid, log)
            if not len(table) and len(table.columns):
                log.notes.append(f"{where}: passed over, as it has a single row.")
            yield Sheet(where, table, sheet.title)


def _unescaped(text: str) -> str:
    """Workbooks spell control characters as _x000D_, which openpyxl leaves in the text."""
    if "_x00" not in text:
        return text
    return re.sub(r"_x(00[0-9A-Fa-f]{2})_", lambda match: chr(int(match[1], 16)), text)


def _spss(path: Path, label: str, raters: Sequence[str]) -> Sheet:
    import pyreadstat  # slow to import, and most files are CSV

    _, about = pyreadstat.read_sav(str(path), metadataonly=True)
    check_size(label, about.number_rows or 0, "rows")
    row_size = sum(about.variable_storage_width.values())
    check_size(label, (about.number_rows or 0) * row_size, "bytes once unpacked")
    frame, about = pyreadstat.read_sav(str(path))
    for column, labels in about.variable_value_labels.items():
        # A rating stays a number, although its scale's ends are labelled.
        is_rating = names.rated_quality(column) is not None or names.is_overall_rating(column)
        if not is_rating and names.key(column) not in map(names.key, [*raters, "human_rating"]):
            frame[column] = [labels.get(code, code) for code in frame[column]]
    return frame_as_sheet(label, frame)

"""What the reader must ask its user, gathered into one message that ends with the options."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from dtscore.datasets.sheets import Sheet
from dtscore.errors import InputError, quotation, reading_options

# An example such as "brick" would be pasted as it is. These are refused until they are replaced.
OBJECT, COLUMN = "OBJECT", "COLUMN"
_STANDS_FOR = {OBJECT: "the object that was asked about", COLUMN: "a column's name"}
_MOST_SHOWN = 12


@dataclass
class Questions:
    """An option has a real value only where the file leaves no doubt about it."""

    problems: list[str] = field(default_factory=list)
    options: dict[str, Any] = field(default_factory=dict)

    def ask(self, problem: str, **options: Any) -> None:
        self.problems += [problem] * (problem not in self.problems)
        for name, value in options.items():
            earlier = self.options.get(name)
            self.options[name] = earlier | value if isinstance(earlier, dict) else value

    def stop_if_any(self) -> None:
        if not self.problems:
            return
        advice = reading_options(self.options)
        blanks = [
            f"{meaning} for {name}" for name, meaning in _STANDS_FOR.items() if name in advice
        ]
        how = f"Put {' and '.join(blanks)}, and add" if blanks else "If that is right, add"
        raise InputError("\n".join([*self.problems, f"{how}: {advice}"]))


def described(sheet: Sheet, columns: Sequence[str]) -> str:
    """A line for each column, with its question and one of its cells."""
    lines = []
    for name in columns[:_MOST_SHOWN]:
        asked = f", which asks '{sheet.wording[name][:100]}'" if name in sheet.wording else ""
        example = next((cell for cell in sheet.cells[name] if cell.strip()), "")
        lines.append(f"\n  '{name}'{asked}{quotation(example)}")
    more = len(columns) - len(lines)
    return "".join(lines) + (f"\n  and {more:,} more" if more else "")

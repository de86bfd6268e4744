"""The works in references.toml, and which of them a text cites."""

import re
import tomllib
from functools import cache
from importlib.resources import files

_AUTHORS_AND_YEAR = re.compile(r"(.+?) \((\d{4}|n\.d\.)\)\.")
_SURNAME = re.compile(r"(\w[\w' -]+), [A-Z]\.")


@cache
def works() -> dict[str, str]:
    """Each work's entry in APA style, by key."""
    return tomllib.loads((files("dtscore.reporting") / "references.toml").read_text("utf-8"))


def cited_in(text: str) -> list[str]:
    """The keys of the works that `text` cites, in either of APA's two forms.

    >>> cited_in("Ha and Nehm (n.d.) had no encoder (Reimers & Gurevych, 2019, 2020).")
    ['ha-nehm', 'reimers-2019', 'reimers-2020']
    """
    text = " ".join(text.split())
    return [key for key, entry in works().items() if re.search(_citation(entry), text)]


def _citation(entry: str) -> str:
    """A pattern for "Chen and Guestrin (2016" and "Chen & Guestrin, 2016" alike."""
    authors, year = _AUTHORS_AND_YEAR.findall(entry)[0]
    surnames = [re.escape(name) for name in _SURNAME.findall(authors)]
    named = rf"{surnames[0]} et al\." if len(surnames) > 2 else " (?:and|&) ".join(surnames)
    return rf"{named}(?:['’]s)?(?:, | \()(?:\d{{4}}, )*{re.escape(year)}"

"""What a notebook shows. Text is always escaped, so a response can never become markup.

Each output carries a note in its metadata, from which a batch collects the tables, figures and
findings of the executed notebook. In JupyterLab nothing is written to disk.
"""

import base64
import io
import tomllib
import warnings
from collections.abc import Mapping
from html import escape
from importlib.metadata import version
from importlib.resources import files
from typing import Any

import matplotlib as mpl
import pandas as pd
from IPython.display import display
from matplotlib.figure import Figure

from dtscore.reporting import METADATA_KEY
from dtscore.reporting.style import STYLE

SAMPLE_NOTICE = (
    "This report uses the bundled sample, which is model-written and model-labelled: no person "
    "gave or rated these answers, so its figures show how the tool works and nothing more. "
    "For the real data, run: dtscore run paper"
)
_MAX_ROWS = 60


def text(sentence: str) -> None:
    """A paragraph, such as a result computed from a table."""
    _html(f"<p>{escape(sentence)}</p>", sentence)


def finding(sentence: str) -> None:
    """The notebook's main result. A report opens with it, and the index repeats it."""
    _html(f"<p><strong>{escape(sentence)}</strong></p>", sentence, finding=sentence)


def warning(sentence: str) -> None:
    """Something the reader must know before trusting the results."""
    style = "border-left: 4px solid #D55E00; padding-left: .7em"
    _html(f'<p style="{style}">{escape(sentence)}</p>', sentence)


def sources(tables: Mapping[str, pd.DataFrame]) -> None:
    """Where each loaded table comes from, whose work it is and how it was read."""
    origins = {name: table.attrs.get("source", {}) for name, table in tables.items()}
    if any(origin.get("sample") for origin in origins.values()):
        _html(f"<p><em>{SAMPLE_NOTICE}</em></p>", SAMPLE_NOTICE, notice=SAMPLE_NOTICE)
    for name, origin in origins.items():
        about = " ".join([origin.get("credit", ""), *origin.get("notes", [])]).strip()
        markup = f"<p><strong>{escape(name)}</strong>. {escape(about)}</p>"
        _html(markup, f"{name}. {about}", inputs=origin.get("files", {}))
        for sentence in origin.get("warnings", []):
            warning(sentence)


def inputs(files: Mapping[str, str]) -> None:
    """Record further input files and their hashes in the batch's manifest."""
    _html("", "", inputs=dict(files))


def table(frame: pd.DataFrame, caption: str, *, save: str | None = None, digits: int = 3) -> None:
    """A captioned table without its index. A batch writes it to `tables/<save>.csv`."""
    if len(frame) > _MAX_ROWS:
        caption += f" (The first {_MAX_ROWS} of {len(frame):,} rows.)"
    shown = frame.head(_MAX_ROWS).rename(columns=lambda name: str(name).replace("_", " "))
    shown = shown.rename_axis(columns=None)
    body = shown.to_html(index=False, border=0, na_rep="–", float_format=f"{{:.{digits}f}}".format)
    markup = f"<figure><figcaption>{escape(caption)}</figcaption>{body}</figure>"
    _html(markup, caption, **(_saved(frame, save) if save else {}))


def save(frame: pd.DataFrame, name: str) -> None:
    """Have a batch write `tables/<name>.csv` without showing it. Keep response text out."""
    _html("", "", **_saved(frame, name))


def figure(drawn: Figure, name: str, caption: str) -> None:
    """A captioned figure. A batch also writes it to `figures/`."""
    image = io.BytesIO()
    with mpl.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        drawn.savefig(image, format="png", dpi=130, bbox_inches="tight")
    source = f"data:image/png;base64,{base64.b64encode(image.getvalue()).decode()}"
    markup = (
        f'<figure><img src="{source}" alt="{escape(caption)}" style="max-width: 100%">'
        f"<figcaption>{escape(caption)}</figcaption></figure>"
    )
    _html(markup, caption, figure=name)


def references(*keys: str) -> None:
    """The works to cite, by their keys in references.toml."""
    works = tomllib.loads((files("dtscore.reporting") / "references.toml").read_text("utf-8"))
    cited = [*sorted(works[key] for key in keys), f"dtscore {version('dtscore')} [software]."]
    items = "".join(f"<li>{escape(work)}</li>" for work in cited)
    _html(f"<p>Works to cite:</p><ul>{items}</ul>", "\n".join(cited))


def _saved(frame: pd.DataFrame, name: str) -> dict[str, str]:
    frame = frame.rename(columns=str).rename_axis(columns=None).reset_index(drop=True)
    return {"table": name, "rows": frame.to_json(orient="table", index=False, double_precision=6)}


def _html(markup: str, plain: str, **note: Any) -> None:
    # The classes keep JupyterLab's MathJax away from dollar signs in responses.
    markup = f'<div class="tex2jax_ignore mathjax_ignore">{markup}</div>'
    display({"text/html": markup, "text/plain": plain}, metadata={METADATA_KEY: note}, raw=True)

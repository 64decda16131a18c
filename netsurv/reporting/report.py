"""What a notebook calls to show a result and, under the runner, to save it."""

import os
import re
from base64 import b64encode
from collections.abc import Callable, Mapping
from html import escape
from io import BytesIO
from math import ceil
from pathlib import Path
from textwrap import fill

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import display
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..errors import InputError
from ..markup import paragraph_html, table_html, table_text
from ..plots.style import axis_label, literal, new_figure
from .spreadsheet import without_formulas
from .summary import FOLDER_VARIABLE, add_result

Draw = Callable[[Axes], object]

_DOTS_PER_INCH = 200
_CSS_PIXELS_PER_INCH = 96
_TITLE_CHARACTERS_PER_INCH = 11


class Report:
    """Displays results. Under `netsurv run` it also writes them into the report's folder."""

    def __init__(self) -> None:
        folder = os.environ.get(FOLDER_VARIABLE)
        self.folder = Path(folder) if folder else None

    def figure(self, fig: Figure, name: str, caption: str) -> None:
        """Show a figure, save it as PNG and PDF, and close it."""
        png = BytesIO()
        # Laying out is the slow part, so it is done once for both formats.
        if layout := fig.get_layout_engine():
            layout.execute(fig)
        fig.set_layout_engine(None)
        box = fig.get_tightbbox().padded(0.1)
        fig.savefig(png, format="png", dpi=_DOTS_PER_INCH, bbox_inches=box)
        if self.folder:
            path = unused_path(self.folder / "figures", name, ".png")
            path.write_bytes(png.getvalue())
            fig.savefig(path.with_suffix(".pdf"), bbox_inches=box)
        plt.close(fig)
        _show(
            f'<figure><img src="data:image/png;base64,{b64encode(png.getvalue()).decode()}" '
            f'alt="{escape(caption)}" width="{box.width * _CSS_PIXELS_PER_INCH:.0f}">'
            f'<figcaption class="caption">{escape(caption)}</figcaption></figure>',
            caption,
        )

    def plot(self, draw: Draw, name: str, caption: str, size: tuple[float, float]) -> None:
        """Show what `draw` puts on one axis, of this width and height in inches."""
        figure, (ax,) = new_figure(1, *size)
        draw(ax)
        self.figure(figure, name, caption)

    def panels(
        self,
        draws: Mapping[str, Draw],
        name: str,
        caption: str,
        size: tuple[float, float],
        ylabel: str | None = None,
    ) -> None:
        """Show a panel of this size under each title: three to a row, or four as a square."""
        columns = 2 if len(draws) == 4 else min(len(draws), 3)
        rows = ceil(len(draws) / columns)
        figure, axes = new_figure(columns, *size, rows, gridspec_kw={"hspace": 0.08})
        for ax, (title, draw) in zip(axes, draws.items(), strict=False):
            draw(ax)
            ax.set_title(literal(_wrapped(title, size[0])), fontsize="medium")
            if ylabel:
                ax.set_ylabel(axis_label(ylabel))
        for spare in axes[len(draws) :]:
            spare.remove()
        self.figure(figure, name, caption)

    def table(
        self,
        frame: pd.DataFrame,
        name: str,
        caption: str | None = None,
        rows: int = 20,
        index: bool = True,
        headings: Mapping[str, str] | None = None,
    ) -> None:
        """Save the whole table as CSV and show its first `rows` rows; 0 only saves.

        `headings` renames columns for the reader, and leaves the file's as they are.
        """
        whereabouts = ""
        if self.folder:
            path = unused_path(self.folder / "tables", name, ".csv")
            without_formulas(frame).to_csv(path, index=index)
            whereabouts = f" All are in tables/{path.name}."
        if rows == 0:
            return
        shown = frame.head(rows)
        if index and shown.index.name and shown.columns.nlevels == 1:
            # pandas would give the index's name a header row of its own.
            shown = shown.rename_axis(index=None, columns=shown.index.name)
        if headings:
            shown = shown.rename(columns=headings).rename_axis(columns=headings)
        html = table_html(shown, index)
        if caption:
            html = f'<p class="caption">{escape(caption)}</p>{html}'
        if len(frame) > rows:
            html += f'<p class="note">The first {rows:,} of {len(frame):,} rows.{whereabouts}</p>'
        _show(html, table_text(shown, index=index))

    def record(self, name: str, value: object) -> None:
        """Add a number, text, list or dict to the results in summary.json."""
        plain = _plain(value)
        if self.folder:
            add_result(self.folder, name, plain)

    def verdict(self, text: str, *more_paragraphs: str) -> None:
        """Show the answer in a call-out box."""
        paragraphs = (text, *more_paragraphs)
        html = "".join(map(paragraph_html, paragraphs))
        _show(f'<div class="verdict">{html}</div>', "\n".join(paragraphs))

    def text(self, text: str) -> None:
        _show(paragraph_html(text), text)

    def note(self, text: str) -> None:
        _show(f'<p class="note">{escape(text)}</p>', text)

    def code(self, text: str) -> None:
        _show(f"<pre>{escape(text)}</pre>", text)

    def heading(self, text: str, level: int = 3) -> None:
        _show(f"<h{level}>{escape(text)}</h{level}>", text)


def _show(html: str, text: str) -> None:
    # nbval compares the plain text and ignores the HTML.
    display({"text/html": html, "text/plain": text}, raw=True)


def _wrapped(title: str, inches: float) -> str:
    width = int(inches * _TITLE_CHARACTERS_PER_INCH)
    return "\n".join(fill(line, width, break_on_hyphens=False) for line in title.splitlines())


def unused_path(folder: Path, name: str, suffix: str) -> Path:
    """A new file in `folder`, named as closely to `name` as is safe."""
    folder.mkdir(exist_ok=True)
    # Reports travel to file systems that ignore case.
    taken = {path.stem.casefold() for path in folder.iterdir()}
    stem = safe = re.sub(r"[^\w-]+", "-", name)[:60].strip("-") or "unnamed"
    copies = 1
    while stem.casefold() in taken:
        copies += 1
        stem = f"{safe}-{copies}"
    return folder / f"{stem}{suffix}"


def _plain(value: object) -> object:
    match value:
        case np.generic() | np.ndarray() | pd.Index():
            return _plain(value.tolist())
        case None | str() | int() | float():
            return value
        case Mapping() | pd.Series():
            return {str(key): _plain(item) for key, item in value.items()}
        case list() | tuple():
            return [_plain(item) for item in value]
        case _ if value is pd.NA:
            return None
    raise InputError(f"cannot record a {type(value).__name__}; give numbers, text, lists or dicts")

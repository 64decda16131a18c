"""The explorer's widgets, and the still page that stands in for them in a report."""

import gc
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from html import escape
from io import BytesIO
from traceback import format_exc
from typing import Any

import ipywidgets as widgets
from IPython.display import display
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from ..errors import NetsurvError
from ..markup import paragraph_html
from ..plots.style import new_figure
from .explorer_report import ExploredCohort
from .explorer_view import PANELS, Choice, View
from .report import Report

_WARNING = (
    "Everything below is exploratory and has no p-value. Among many settings, some will "
    "separate the curves by chance, and the bands do not allow for that."
)
_HOW_TO_OPEN = (
    "This page is a still of the opening view. To move the controls, open explorer.ipynb in "
    "JupyterLab, set report_folder to a report's folder, and choose Run > Run All Cells."
)
_HEIGHT = 4.3
# Width in inches, and the axes' left, bottom, width and height. Automatic layout would draw twice.
_FRAMES = {
    "curves": (4.4, (0.16, 0.26, 0.80, 0.67)),
    "coefficients": (3.4, (0.38, 0.12, 0.56, 0.81)),
    "graph": (6.2, (0.03, 0.02, 0.97, 0.91)),
}
_PICTURES_KEPT = 300


class Explorer:
    """Controls over a `View`. `widget` is the whole display."""

    def __init__(self, cohorts: Mapping[str, ExploredCohort]) -> None:
        self.view = View.opening(cohorts)
        slider = partial(widgets.SelectionSlider, continuous_update=False)
        cutoffs = [("learned", 0), *((f"{p}%", p) for p in range(10, 95, 5))]
        self.controls = {
            "cohort": widgets.Dropdown(description="Cohort", options=list(cohorts)),
            "model": widgets.Dropdown(description="Model"),
            "penalty": slider(description="Penalty", options=[1.0]),
            "percentile": slider(description="Cut-off", options=cutoffs),
            "gene": widgets.Combobox(
                description="Gene", placeholder="Type a name, then Enter", continuous_update=False
            ),
            "pathway": widgets.Dropdown(),
        }
        self.reset = widgets.Button(description="Back to the report")
        self.verdict, self.caption, self.error = widgets.HTML(), widgets.HTML(), widgets.HTML()
        self.images = {
            name: widgets.Image(layout={"width": f"{80 * width:.0f}px", "object_fit": "contain"})
            for name, (width, _) in _FRAMES.items()
        }
        self._results = widgets.VBox([_row(*self.images.values()), self.caption])
        warning = widgets.HTML(f"<b>{_WARNING}</b>")
        controls = _row(*self.controls.values(), self.reset)
        self.widget = widgets.VBox([self.verdict, warning, controls, self.error, self._results])

        # A canvas that is kept remembers the sizes of its texts.
        self._canvases = {
            name: FigureCanvasAgg(Figure((width, _HEIGHT), dpi=100))
            for name, (width, _) in _FRAMES.items()
        }
        self._picture = lru_cache(_PICTURES_KEPT)(self._draw)
        self._listed: tuple[str, str] | None = None
        self._updating = False
        self._show(self.view)
        for name, control in self.controls.items():
            control.observe(partial(self._on_change, name), "value")
        self.reset.on_click(self._on_reset)
        # Or every few moves would stall while the collector walks all the loaded libraries.
        gc.freeze()

    def _on_change(self, name: str, change: Any) -> None:
        self._respond(lambda: self._after(name, change.new))

    def _on_reset(self, _: widgets.Button) -> None:
        choice = self.view.choice
        self._respond(lambda: View(self.view.cohorts, Choice(choice.cohort, choice.model)))

    def _after(self, name: str, value: Any) -> View:
        match name:
            case "cohort":
                return View.opening(self.view.cohorts, value)
            case "model":
                return self.view.moved(model=value, penalty=1.0)
            case "gene":
                return self.view.moved(gene=value.strip() or None, pathway=None)
            case "pathway":
                return self.view.moved(gene=None, pathway=value or None)
        return self.view.moved(**{name: value or None})

    def _respond(self, next_view: Callable[[], View]) -> None:
        if self._updating:
            return
        self._updating, message = True, ""
        try:
            self._show(next_view())
        except NetsurvError as error:
            message = paragraph_html(str(error))
        except Exception:  # Jupyter would only log it, and leave the old pictures standing.
            message = f"<pre>{escape(format_exc())}</pre>"
        finally:
            self._updating = False
        self.error.value = message and f'<div role="alert" style="color: #c62828">{message}</div>'
        self._results.layout.display = "none" if message else None
        gc.collect()  # The discarded axes go now, while the user looks, and not in the next move.

    def _show(self, view: View) -> None:
        self._set_controls(view)
        self.view = view
        headline, *details = view.verdict()
        self.verdict.value = f"<h3>{escape(headline)}</h3>" + "".join(map(paragraph_html, details))
        for name, panel in PANELS.items():
            self.images[name].value = self._picture(name, panel.essentials(view).choice)
        self.caption.value = f'<p style="line-height: 1.4">{escape(view.caption())}</p>'

    def _set_controls(self, view: View) -> None:
        choice, explored, controls = view.choice, view.explored, self.controls
        if self._listed != (choice.cohort, choice.model):
            controls["model"].options = list(explored.paths)
            controls["penalty"].options = [
                ("tuned" if multiple == 1 else f"× {multiple:g}", multiple)
                for multiple in view.path.fits
            ]
            controls["gene"].options = sorted(explored.cohort.expression.columns)
            controls["pathway"].options = [("(none)", ""), *((n, n) for n in view.pathways())]
            controls["pathway"].description = explored.set_kind.capitalize()
            self._listed = (choice.cohort, choice.model)
        # To a widget, None would mean that no option is selected.
        unset = {"percentile": 0, "gene": "", "pathway": ""}
        for name, control in controls.items():
            control.value = getattr(choice, name) or unset[name]

    def _draw(self, name: str, choice: Choice) -> bytes:
        canvas, png = self._canvases[name], BytesIO()
        figure = canvas.figure
        for old in figure.axes:
            figure.delaxes(old)
        ax = figure.add_axes(_FRAMES[name][1])
        ax.xaxis.set_label_coords(0.5, -0.08)
        ax.yaxis.set_label_coords(-0.15, 0.5)
        PANELS[name].draw(View(self.view.cohorts, choice), ax)
        canvas.print_png(png, pil_kwargs={"compress_level": 1})
        return png.getvalue()


def show_verdicts(report: Report, cohorts: Mapping[str, ExploredCohort]) -> None:
    for title in cohorts:
        report.verdict(*View.opening(cohorts, title).verdict())


def show_explorer(report: Report, cohorts: Mapping[str, ExploredCohort]) -> None:
    """The live explorer, or its opening view where a report is being written."""
    if report.folder is None:
        display(Explorer(cohorts).widget)
        return
    view = View.opening(cohorts)
    report.text(_HOW_TO_OPEN)
    report.note(_WARNING)
    figure, (curves, coefficients) = new_figure(2, 4.2, _HEIGHT)
    view.draw_curves(curves)
    view.draw_coefficients(coefficients)
    report.figure(figure, "opening-view", view.caption())
    caption = "Links among the genes chosen most often."
    report.plot(view.draw_graph, "opening-graph", caption, (7.0, 5.0))


def _row(*children: widgets.Widget) -> widgets.Box:
    return widgets.Box(children, layout={"flex_flow": "row wrap", "align_items": "flex-start"})

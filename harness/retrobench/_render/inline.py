"""A figure as parts of a page.

It is drawn once, whole, and then cut into its panels, so that they can stack on a phone. The
page's script puts the panels back into the frame to give the whole figure as a download.
"""

import re
from dataclasses import dataclass
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from markupsafe import Markup

from retrobench._analysis.charts import Chart
from retrobench._errors import one_line
from retrobench._render import figures
from retrobench._render.palette import Palette
from retrobench._render.panels import METHOD_ID

_POINTS_PER_INCH = 72
_SVG = "{http://www.w3.org/2000/svg}"
_LONG_NUMBER = re.compile(r"(\.\d\d)\d+")


@dataclass(frozen=True)
class InlineFigure:
    chart: Chart
    name: str
    """For its file."""
    frame: Markup
    """The figure without its panels."""
    panels: list[Markup]
    legend: list[figures.Key]
    notes: str


def inline(chart: Chart, palette: Palette, name: str) -> InlineFigure:
    figure, boxes = figures.draw(chart, palette)
    root = ElementTree.fromstring(figures.encoded(figure, "svg", salt=name))
    for element in root.findall(f"{_SVG}metadata"):
        root.remove(element)
    for element in root.iter():
        _simplify(element)
    (body,) = root.findall("g")
    drawn = [group for group in body if group.get("class") == "panel"]
    panels = []
    for group, box, panel in zip(drawn, boxes, chart.panels, strict=True):
        body.remove(group)
        sides = (box.left, box.top, box.width, box.height)
        view = " ".join(f"{side * _POINTS_PER_INCH:.1f}" for side in sides)
        label = one_line(": ".join(filter(None, [chart.title, panel.title])))
        panels.append(Element("svg", {"viewBox": view, "role": "img", "aria-label": label}))
        panels[-1].append(group)
    for definitions in root.findall("defs[clipPath]"):
        root.remove(definitions)
        panels[0].append(definitions)
    legend = figures.legend(chart, Palette(palette.ranked, chart.coloured))
    return InlineFigure(
        chart, name, _markup(root), list(map(_markup, panels)), legend, figures.notes(chart)
    )


def _simplify(element: Element) -> None:
    """As HTML writes SVG, with no id that another figure of the page would have too."""
    element.tag, element.tail = element.tag.removeprefix(_SVG), None
    element.attrib = {key.rpartition("}")[2]: value for key, value in element.items()}
    if element.tag == "path" and (path := element.get("d")):
        element.set("d", " ".join(_LONG_NUMBER.sub(r"\1", path).split()))
    if element.tag not in ("g", "image"):
        return
    element.text, name = None, element.attrib.pop("id", "")
    if name.startswith(METHOD_ID):
        element.set("data-method", name.split("-")[1])
    elif name.startswith(figures.PANEL_ID):
        element.set("class", "panel")


def _markup(element: Element) -> Markup:
    """ElementTree escapes all text, and so the names of methods."""
    return Markup(ElementTree.tostring(element, "unicode"))

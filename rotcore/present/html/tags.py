"""The pieces of HTML that every view is made of."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from markupsafe import Markup, escape

from rotcore.base.arrays import Floats
from rotcore.base.wording import shortened, visible

Lead = Callable[..., str | None]
"""From a screen and its settings, or from a row's id, to an address."""

LONGEST_LINKED = 1000
LONGEST_WORD = 160


def tag(selector: str, *children: str, **attributes: Any) -> Markup:
    """tag("a.button", "Next", href=…). An attribute that is None is left out."""
    name, *classes = selector.split(".")
    attributes = {"class": " ".join(classes) or None, **attributes}
    written = "".join(
        f' {key.replace("_", "-")}="{escape(value)}"'
        for key, value in attributes.items()
        if value is not None
    )
    return Markup(f"<{name}{written}>{''.join(map(escape, children))}</{name}>")


def word(text: str) -> Markup:
    """Isolated, so that a right-to-left one cannot reorder its neighbours."""
    return tag("bdi", visible(shortened(text, LONGEST_WORD)))


def listed(words: Iterable[str], separator: str = ", ") -> Markup:
    return escape(separator).join(map(word, words))


def row(*cells: str, current: bool = False) -> Markup:
    """If it holds an a.row link, a click anywhere on it follows that."""
    return tag("tbody", tag("tr", *cells), aria_current="true" if current else None)


def table(rows: Iterable[str], *headings: str) -> Markup:
    head = (
        tag("thead", tag("tr", *(tag("th", heading) for heading in headings))) if headings else ""
    )
    return tag("table.tight", head, *rows)


def nowhere(*_: object, **__: object) -> None:
    """Outside the app, nothing has an address."""


def heading(title: str, explanation: str = "", level: int = 2) -> Markup:
    about = tag("p.muted", explanation) if explanation else ""
    return tag("header.section", tag(f"h{level}", title), about)


def figures(*items: tuple[str, str]) -> Markup:
    """Numbers in large type, each with a sentence on what it is."""
    shown = (tag("div", tag("b", value), tag("p.muted", meaning)) for value, meaning in items)
    return tag("div.figures", *shown)


def way(title: str, about: str, address: str) -> Markup:
    return tag("a.card.way", tag("b", f"{title}\xa0→"), tag("span", about), href=address)


def bar(share: float, sign: float = 0) -> Markup:
    side = ".positive" if sign > 0 else ".negative" if sign < 0 else ""
    return tag(f"span.bar{side}", tag("i", style=f"width:{min(abs(share), 1):.0%}"))


def number(value: float, digits: int = 2) -> str:
    return f"{value:z.{digits}f}".replace("-", "−")


def histogram(values: Floats, bins: int = 80) -> Markup:
    """In HTML rather than plotly, because it changes at every step."""
    reach = float(np.abs(values).max()) or 1
    counts, edges = np.histogram(values, bins, (-reach, reach))
    bars = (
        tag(
            "i.negative" if index < bins // 2 else "i.positive",
            style=f"height:{max(count / counts.max(), 0.02 * (count > 0)):.1%}",
            title=f"{count:,} from {number(edges[index])} to {number(edges[index + 1])}",
        )
        for index, count in enumerate(counts)
    )
    ticks = (tag("span", number(reach * share)) for share in (-1, -0.5, 0, 0.5, 1))
    return tag(
        "div.histogram",
        tag("div", *bars, role="img", aria_label="Histogram"),
        tag("p.muted", *ticks),
    )

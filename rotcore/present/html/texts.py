"""Rows that are texts, as readable lists."""

import re
from collections.abc import Iterator, Sequence

from markupsafe import Markup, escape

from rotcore.base.wording import shortened, visible
from rotcore.formats.columns import written
from rotcore.models.embedding import Embedding
from rotcore.naming.keywords import READ_CHARACTERS, pattern
from rotcore.present.html.tags import Lead, tag

EXCERPT, LEAD = 260, 60
FOLDED_SHOWN = 8


def excerpt(text: str, marks: re.Pattern[str] | None = None, longest: int = EXCERPT) -> Markup:
    """Around the first mark, if the text is too long to show."""
    marks = marks or pattern([])
    text = " ".join(text[: 10 * READ_CHARACTERS].split())
    first = marks.search(text) if len(text) > longest else None
    if first and first.end() > longest - LEAD:
        start = max(first.start() - LEAD, 0)
        text = "…" + text[max(text.find(" ", start, first.start()), start) :].lstrip()
    text = visible(shortened(text, longest))

    def parts() -> Iterator[str]:
        end = 0
        for found in marks.finditer(text):
            yield escape(text[end : found.start()])
            yield tag("mark", found[0])
            end = found.end()
        yield text[end:]

    return tag("bdi", *parts())


def listing(
    model: Embedding,
    groups: Sequence[Sequence[int]],
    address: Lead,
    values: Sequence[str] = (),
    keywords: Sequence[str] = (),
    column: str = "",
) -> Markup:
    """Each group is a text and its near-duplicates. `column` is shown beside each."""
    marks = pattern(keywords)

    def text(row: int) -> Markup:
        return tag("a.text", excerpt(model.words[row], marks), href=address(model.ids[row]))

    def item(number: int, first: int, *copies: int) -> Markup:
        cell = written(model.columns[column][first]) if column else ""
        alike = (
            tag("summary.muted", f"{len(copies):,} more like it"),
            *map(text, copies[:FOLDED_SHOWN]),
        )
        return tag(
            "li",
            tag("small", values[number] if values else ""),
            tag("div", text(first), tag("details", *alike) if copies else ""),
            tag(
                "span.muted",
                tag("bdi", visible(shortened(cell, 40))),
                title=f"{column}: {shortened(cell, 200)}",
            )
            if cell
            else "",
        )

    return tag("ol.texts", *(item(number, *group) for number, group in enumerate(groups)))


def chips(keywords: Sequence[str]) -> Markup:
    return tag(
        "div.keywords",
        *(tag("span.cluster", tag("bdi", visible(shortened(each, 60)))) for each in keywords),
    )

"""Poles, as clusters of words."""

from collections.abc import Callable, Collection, Sequence

from markupsafe import Markup

from rotcore.components import Component, Pole
from rotcore.components.descriptions import Description
from rotcore.components.labels import Label
from rotcore.ui import markup
from rotcore.ui.links import LONGEST_TEXT
from rotcore.ui.markup import number, tag
from rotcore.wording import counted, legible

WordAddress = Callable[[str], str]


def chip(word: str, address: str | None, value: str = "", marked: bool = False) -> Markup:
    return tag(
        "a.word.shared" if marked else "a.word",
        markup.word(word),
        tag("small", value) if value else "",
        href=address if len(word) <= LONGEST_TEXT else None,
    )


def panel(
    pole: Pole,
    address: WordAddress,
    labels: Sequence[Label] = (),
    shared: Collection[str] = (),
    sign: int = 1,
    owner: str = "",
) -> Markup:
    """With `sign` −1, as it would be if its axis pointed the other way."""
    side = "positive" if pole.sign * sign > 0 else "negative"
    values = dict(zip(pole.words, pole.values.tolist(), strict=True))
    by_strength = [[word for word in values if word in cluster] for cluster in pole.clusters]
    clusters = [
        tag(
            "div.cluster",
            *(
                chip(word, address(word), number(sign * values[word]), word in shared)
                for word in cluster
            ),
        )
        for cluster in by_strength
    ]
    size = (
        f"{counted(len(values), 'word')} in {counted(len(clusters), 'cluster')}" if values else ""
    )
    evidence = (tag("li", tag("b", label.name), f": {label.evidence}") for label in labels[:5])
    return tag(
        f"section.pole.{side}",
        tag(
            "h3",
            tag("span", f"{side.title()} pole", " · " if owner else "", tag("bdi", owner)),
            tag("span.muted", size),
        ),
        tag("div.clusters", *clusters)
        if values
        else tag("p.muted", "No word lies on this side of zero."),
        tag("ul.labels", *evidence),
    )


def both(component: Component, address: WordAddress, description: Description | None) -> Markup:
    panels = (
        panel(pole, address, description.of(pole.sign) if description else ())
        for pole in component.poles
    )
    return tag("div.poles", *panels)


def in_line(clusters: Sequence[list[str]], found: Collection[str] = ()) -> Markup:
    """As in the paper's appendix, with semicolons between clusters."""

    def written(word: str) -> Markup:
        shown = markup.word(legible(word))
        return tag("mark", shown) if word in found else shown

    lines = (Markup(", ").join(map(written, cluster)) for cluster in clusters)
    return Markup("<b>;</b> ").join(lines) or Markup("—")

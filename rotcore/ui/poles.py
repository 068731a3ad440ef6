"""Poles, as clusters of words."""

from collections.abc import Callable, Collection, Sequence

from rotcore.components import Component, Pole, legible
from rotcore.components.descriptions import Description
from rotcore.components.labels import Label
from rotcore.errors import counted
from rotcore.ui.markup import Html, listed, number, tag

WordAddress = Callable[[str], str]


def chip(word: str, address: str | None, value: str = "", marked: bool = False) -> Html:
    return tag(
        "a.word" + ".shared" * marked,
        tag("bdi", word),
        tag("small", value) if value else "",
        href=address,
    )


def panel(
    pole: Pole,
    address: WordAddress,
    labels: Sequence[Label] = (),
    shared: Collection[str] = (),
    sign: int = 1,
    owner: str = "",
) -> Html:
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
            tag("span", f"{side.title()} pole", " · " * bool(owner), tag("bdi", owner)),
            tag("span.muted", size),
        ),
        tag("div.clusters", *clusters)
        if values
        else tag("p.muted", "No word lies on this side of zero."),
        tag("ul.labels", *evidence),
    )


def both(component: Component, address: WordAddress, description: Description | None) -> Html:
    panels = (
        panel(pole, address, description.of(pole.sign) if description else ())
        for pole in component.poles
    )
    return tag("div.poles", *panels)


def in_line(clusters: Sequence[list[str]], found: Collection[str] = ()) -> Html:
    """As in the paper's appendix, with semicolons between clusters."""

    def written(cluster: list[str]) -> str:
        if not found:
            return listed(list(map(legible, cluster)))
        return ", ".join(
            tag("mark" if word in found else "span", tag("bdi", legible(word))) for word in cluster
        )

    return Html("<b>;</b> ".join(map(written, clusters)) or "—")

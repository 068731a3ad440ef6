"""Poles, as clusters of words."""

from collections.abc import Collection, Iterator, Sequence

from markupsafe import Markup

from rotcore.base.wording import counted, legible, shortened, visible
from rotcore.components.component import Component, Pole
from rotcore.components.texts import MOST_LOOKED_AT, folded
from rotcore.methods.scores import pole_rows
from rotcore.naming.descriptions import Description, PoleDescription
from rotcore.naming.overview import LONGEST_NAME, Entry
from rotcore.present.html import tags, texts
from rotcore.present.html.tags import LONGEST_LINKED, Lead, nowhere, number, tag

NOISE_TEXTS = 6


def in_brief(own_name: str) -> str:
    """Return a person's name for a component, cut to fit a chip or a heading."""
    return visible(shortened(own_name, LONGEST_NAME))


def chip(
    word: str, address: str | None, value: str = "", marked: bool = False, gloss: str = ""
) -> Markup:
    return tag(
        "a.word.shared" if marked else "a.word",
        tags.word(word),
        tag("small", value) if value else "",
        tag("i", gloss) if gloss else "",
        href=address if len(word) <= LONGEST_LINKED else None,
    )


def chips(found: Sequence[tuple[str, str]], address: Lead = nowhere) -> Markup:
    """Words, each with a value."""
    shown = (tag("div.cluster", chip(word, address(word), value)) for word, value in found)
    return tag("div.clusters.small", *shown)


def panel(
    pole: Pole,
    address: Lead,
    description: PoleDescription | None = None,
    with_glosses: bool = False,
    shared: Collection[str] = (),
    sign: int = 1,
    owner: str = "",
    column: str = "",
    own_name: str = "",
) -> Markup:
    """With `sign` −1, as it would be if its axis pointed the other way."""
    side = "positive" if pole.sign * sign > 0 else "negative"
    values = dict(zip(pole.words, pole.values.tolist(), strict=True))
    is_noise = bool(description and description.is_noise and values)
    glosses = pole.glosses_for(description) if description and with_glosses else []
    in_english = dict(zip(pole.words, glosses, strict=False))

    def cluster(words: list[str]) -> Markup:
        chips = (
            chip(
                word,
                address(word),
                number(sign * value),
                word in shared,
                in_english.get(word, ""),
            )
            for word, value in values.items()
            if word in words
        )
        return tag("div.cluster", *chips)

    if pole.model.holds_texts:
        size, body = _texts(pole, address, description, sign, column)
    else:
        size = f"{counted(len(values), 'word')} in {counted(len(pole.clusters), 'cluster')}"
        body = tag("div.clusters", *map(cluster, pole.clusters))
    name = in_brief(own_name) or (description.name if description else "")
    return tag(
        f"section.pole.{side}" + (".noise" if is_noise else ""),
        tag(
            "h3",
            tag(
                "span",
                owner or f"{side.title()} pole",
                " · " if name else "",
                tag("bdi", name or ""),
            ),
            tag("span.tag", "noise") if is_noise else tag("span.muted", size if values else ""),
        ),
        body if values else tag("p.muted", f"No {pole.model.noun} lies on this side of zero."),
        tag("ul.labels", *(_evidence(description) if description and values else ())),
    )


def _texts(
    pole: Pole, address: Lead, description: PoleDescription | None, sign: int, column: str
) -> tuple[str, Markup]:
    is_noise, keywords = (
        (description.is_noise, description.keywords) if description else (False, [])
    )
    coordinates, top = pole.component.coordinates, pole.component.top
    rows = pole_rows(coordinates, pole.sign, MOST_LOOKED_AT).tolist()
    groups = folded(pole.model, rows, min(top, NOISE_TEXTS) if is_noise else top)
    values = [number(sign * coordinates[group[0]]) for group in groups]
    listing = texts.listing(
        pole.model, groups, address, values, keywords, "" if is_noise else column
    )
    return counted(sum(map(len, groups)), "text"), texts.chips(keywords) + listing


def _evidence(description: PoleDescription) -> Iterator[Markup]:
    if description.is_noise:
        yield tag("li", "Random vectors, or a few stray rows, give poles like this one.")
    if description.name:
        yield tag("li", tag("b", tag("bdi", description.name)), f": {description.evidence}")
    for label in description.labels[:4]:
        if label.name != description.name:
            yield tag("li", tag("b", label.name), f": {label.evidence}")


def both(
    component: Component,
    address: Lead,
    description: Description | None,
    with_glosses: bool,
    column: str,
) -> Markup:
    panels = (
        panel(
            pole,
            address,
            description.of(pole.sign) if description else None,
            with_glosses,
            column=column,
        )
        for pole in component.poles
    )
    return tag("div.poles", *panels)


def entry(to: Lead, shown: Entry, own_name: str = "") -> Markup:
    """Return a link to a pole's component, under a person's name for it or else the pole's."""
    pole = shown.pole
    in_english = pole.sample_in_english
    is_named = own_name or pole.name or (shown.group and pole.keywords)
    return tag(
        "a.entry" if is_named else "a.entry.unnamed",
        tag("bdi", in_brief(own_name) or shown.text),
        tag("small", tag("bdi", shown.hint)) if shown.hint and not own_name else "",
        href=to("component", k=shown.k),
        data_number=shown.k,
        title=f"{shown.k} · {pole.title}"
        + (f" ({in_english})" if in_english != pole.sample else ""),
    )


def in_line(clusters: Sequence[list[str]], found: Collection[str] = ()) -> Markup:
    """As in the paper's appendix, with semicolons between clusters."""

    def written(word: str) -> Markup:
        shown = tags.word(legible(word))
        return tag("mark", shown) if word in found else shown

    lines = (Markup(", ").join(map(written, cluster)) for cluster in clusters)
    return Markup("<b>;</b> ").join(lines) or Markup("—")

"""Components in order of how much they matter to a word, a text or a list."""

from collections.abc import Mapping, Sequence

from markupsafe import Markup

from rotcore.base.wording import quoted
from rotcore.components.rotation import Rotation
from rotcore.components.words import Ranked
from rotcore.present.html import tags
from rotcore.present.html.displays import display_of
from rotcore.present.html.tags import Lead, bar, number, tag


def ranking(
    rotation: Rotation,
    own_names: Mapping[int, str],
    to: Lead,
    ranked: Ranked,
    unit: str,
    sides: Sequence[float] = (),
    owners: Sequence[str] = (),
) -> Markup:
    """Each with its title, the top of the pole in question, and whose it is."""
    longest = max(abs(value) for _, value in ranked) or 1
    lines = []
    for at, (k, value) in enumerate(ranked):
        side = sides[at] if sides else value
        pole = rotation.component(k, top=6).poles[side > 0]
        name = own_names.get(k, "")
        number_cell = tag("th", tag("a.row", str(k), href=to("component", k=k)))
        about = tag(
            "td",
            tag("span.tag", tags.word(owners[at])) if owners else "",
            tag("b", tag("bdi", pole.component.description.towards(pole.sign))),
            tag("span.muted", " · in your ", tag("bdi", quoted(name))) if name else "",
            tag("div.muted.brief", f"{pole.name} pole: ", display_of(pole.model).line(pole)),
        )
        score = tag(
            "td.score",
            number(value, 1 if unit else 3),
            unit,
            bar(value / longest, side if unit else 0),
        )
        lines.append(tags.row(number_cell, about, score))
    return tags.table(lines)

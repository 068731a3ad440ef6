"""A whole rotation: its components by name, in themes."""

from collections.abc import Collection, Mapping

from markupsafe import Markup

from rotcore.naming.concepts import THEMES
from rotcore.naming.overview import UNNAMED, Entry, Overview, fold_away
from rotcore.present.figures.palette import theme_colour
from rotcore.present.html import poles
from rotcore.present.html.tags import Lead, tag

LONG_THEME = 30
FEW_NAMES = 20


def themes(
    overview: Overview, own_names: Mapping[int, str], to: Lead, found: Collection[int] = ()
) -> Markup:
    shown = overview.themes(own_names)
    unnamed, crowds = shown.pop(UNNAMED, []), fold_away(shown)
    cards = (_card(to, theme, entries, found) for theme, entries in shown.items())
    return tag(
        "div",
        tag("div.themes.of-texts" if overview.groups else "div.themes", *cards),
        *(
            _folded(theme, [poles.entry(to, each) for each in entries])
            for theme, entries in crowds.items()
        ),
        _folded(
            "No sure name", [poles.entry(to, each) for each in unnamed], overview.named < FEW_NAMES
        ),
        _folded("Noise", [tag("a", str(k), href=to("component", k=k)) for k in overview.noise]),
    )


def _card(to: Lead, theme: str, entries: list[Entry], found: Collection[int]) -> Markup:
    title = (
        tag("a", theme, href=to("components", label=theme))
        if theme in THEMES
        else tag("bdi", theme)
    )
    lines = (
        tag("div.found" if each.k in found else "div", poles.entry(to, each)) for each in entries
    )
    return tag(
        "section.theme.long" if len(entries) > LONG_THEME else "section.theme",
        tag("h2", title),
        *lines,
        style=f"--side:{theme_colour(theme)}",
    )


def _folded(title: str, links: list[Markup], is_open: bool = False) -> str:
    content = tag("summary.muted", f"{title}: {len(links):,}"), tag("div.rest", *links)
    return tag("details", *content, open="" if is_open else None) if links else ""

"""A whole rotation: its components by name, in themes."""

from collections.abc import Collection, Mapping

from markupsafe import Markup

from rotcore.naming.concepts import THEMES
from rotcore.naming.overview import UNNAMED, Entry, Overview, fold_away
from rotcore.present.figures.palette import theme_colour
from rotcore.present.html import poles
from rotcore.present.html.tags import Lead, tag

LONG_THEME = 30
"""A theme with more names than this is too tall for one column, and may run on into the next."""
FEW_NAMES = 20
"""With fewer named components than this there is little to read, so the unnamed start unfolded."""


def themes(
    overview: Overview, own_names: Mapping[int, str], to: Lead, found: Collection[int] = ()
) -> Markup:
    """Return a card of names for each theme, and folds for the unnamed components and the noise.

    The components in `found` are highlighted, as the results of a search.
    """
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
    """Return links in a fold that shows their count, or "" if there are none."""
    content = tag("summary.muted", f"{title}: {len(links):,}"), tag("div.rest", *links)
    return tag("details", *content, open="" if is_open else None) if links else ""

"""What two models share and what each has alone, listed by the names of their components."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from markupsafe import Markup

from rotcore.base.wording import counted
from rotcore.comparison.pair import Pair
from rotcore.comparison.pairing import TEXTS, WORDS
from rotcore.comparison.summary import Own, Summary
from rotcore.methods.table import METHODS
from rotcore.present.figures.matches import Descriptions, OwnNames
from rotcore.present.figures.palette import theme_colour
from rotcore.present.html.poles import in_brief
from rotcore.present.html.tags import Lead, heading, number, tag

SHOWN, SPLITS, SHOWN_OF_ONE = 36, 6, 12
"""So many matches, splits and components of one model are shown. More would bury the next part."""


@dataclass(frozen=True)
class Shown:
    """A comparison, with all that is needed to name its components and to link to them."""

    pair: Pair
    descriptions: Descriptions
    titles: Sequence[str]
    to: Lead
    opened: tuple[int, int] | None = None
    """The components of the first and the second model that the screen shows side by side."""
    own_names: OwnNames = ({}, {})


def title(pair: Pair) -> Markup:
    """Return the heading that says how many components the models share."""
    sizes = f"Of {len(pair.a):,} and {len(pair.b):,}, by {METHODS[pair.a.method].title}."
    how = [] if pair.pairing.note else ["Matched on their common words."]
    shared = counted(len(pair.matches), "component")
    return heading(f"They share {shared}", " ".join([sizes, *how, *pair.notes]), level=1)


def sign_of(found: Shown, k: int, j: int) -> int:
    """Return 1 if the first model's `k` and the second's `j` point the same way, and else −1."""
    if j == found.pair.match[k]:
        return int(found.pair.sign[k])
    return -1 if found.pair.agreement.correlation[k, j] < 0 else 1


def _chip(found: Shown, k: int, j: int, sides: Sequence[int], value: str = "") -> Markup:
    """Return a link to the first model's component `k` beside the second's `j`.

    It shows their names in the models that `sides` lists, where 0 is the first model and 1 the
    second. A person's own names come before the automatic ones.
    """
    about = found.descriptions[0][k], found.descriptions[1][j]
    follows_second = 0 not in sides or (about[0].is_noise and 1 in sides)
    first = about[1].sign * sign_of(found, k, j) if follows_second else about[0].sign
    facing = about[0].of(first), about[1].of(first * sign_of(found, k, j))
    sides = sorted(sides, key=lambda side: facing[side].is_noise)
    shown = [facing[side] for side in sides]
    own = in_brief(found.own_names[0].get(k, "")), in_brief(found.own_names[1].get(j, ""))
    automatic = [facing[side].name for side in sides if not own[side]]
    names = list(dict.fromkeys(filter(None, [*(own[side] for side in sides), *automatic])))
    names = names or [shown[0].short]
    theme = next((pole.theme for pole in shown if pole.theme), "")
    return tag(
        "a.match",
        tag("bdi", names[0]),
        tag("small", tag("bdi", " ".join([*names[1:], value]))) if names[1:] or value else "",
        href=found.to(k=k, j="" if j == found.pair.match[k] else j),
        title=f"{k} · {own[0] or facing[0].title}\n{j} · {own[1] or facing[1].title}",
        style=f"--side:{theme_colour(theme)}",
        aria_current="true" if (k, j) == found.opened else None,
    )


def _section(title: str, count: int, about: str, *body: str) -> Markup:
    heading = tag("h2", title, " ", tag("span.muted", f"{count:,}"))
    return tag("section", heading, tag("p.muted", about if count else "None."), *body)


def _open_attribute(chips: Iterable[str]) -> str | None:
    """Return a fold's `open` attribute, which is set while it holds the pair that is on show."""
    return "" if any('aria-current="true"' in chip for chip in chips) else None


def _folded(
    items: Iterable[str], most: int, selector: str = "div.chips", rest: str = "more"
) -> Markup:
    """Return the first `most` items, followed by a fold that holds the rest."""
    items = list(items)
    fold = tag(
        "details",
        tag("summary.muted", f"{len(items) - most:,} {rest}"),
        tag(selector, *items[most:]),
        open=_open_attribute(items[most:]),
    )
    return tag(selector, *items[:most]) + (fold if items[most:] else "")


def answer(found: Shown, summary: Summary) -> Markup:
    """Return the sections on what both models know, what one splits, and what only one has."""

    def is_topic(side: int, k: int) -> bool:
        return k in found.own_names[side] or not found.descriptions[side][k].is_noise

    topics = [(k, j) for k, j in summary.both if is_topic(0, k) or is_topic(1, j)]
    real = "Each beats a randomly turned model, at 5% false discoveries. The strongest come first."
    if noise := len(summary.both) - len(topics):
        real += f" Not listed: {noise:,} that both models have, but that read as noise."
    chips = (
        _chip(found, k, j, (0, 1), number(found.pair.correlation[k]) if at >= SHOWN else "")
        for at, (k, j) in enumerate(topics)
    )
    both = _folded(chips, SHOWN, rest="weaker, with their correlations")
    sections = [_section("Both know", len(summary.both), real, both)]
    splits = [
        _split(found, side, whole, parts)
        for side, own in enumerate((summary.a, summary.b))
        for whole, parts in own.split.items()
    ]
    lines = [line for _, line in sorted(splits, key=lambda each: each[0])]
    several = "One component in one model, and several in the other."
    sections.append(
        _section("One splits", len(lines), several, _folded(lines, SPLITS, "div.splits"))
    )
    sections += [_only(found, side, own) for side, own in enumerate((summary.a, summary.b))]
    return tag("div.answer", *sections)


def _split(found: Shown, side: int, whole: int, parts: list[int]) -> tuple[float, Markup]:
    """Return a sort key and a line for a component that is several in the other model.

    The key puts first the split whose weakest part has the highest correlation.
    """
    pairs = [(part, whole) if side else (whole, part) for part in parts]
    chips = (_chip(found, *each, [1 - side]) for each in pairs)
    into = tag("span.muted", "→ in ", tag("bdi", found.titles[1 - side]))
    weakest = min(abs(found.pair.agreement.correlation[each]) for each in pairs)
    return -weakest, tag("div.chips", _chip(found, *pairs[0], [side]), into, *chips)


def _only(found: Shown, side: int, own: Own) -> Markup:
    """Return the section on the components that only the model on this side has."""
    agreement = found.pair.agreement.reversed if side else found.pair.agreement
    is_direct = found.pair.pairing.kind in (WORDS, TEXTS)

    def chip(k: int) -> Markup:
        pair = (int(agreement.nearest[k]), k) if side else (k, int(agreement.nearest[k]))
        return _chip(found, *pair, [side], f"{agreement.explained[k]:.0%}" if is_direct else "")

    about = "The other model has no component like it."
    if is_direct:
        about += " The figure is how much of it the whole other model explains."

    def fold(numbers: list[int], title: str) -> str:
        chips = list(map(chip, numbers))
        content = tag("summary.muted", f"{len(chips):,} more {title}"), tag("div.chips", *chips)
        return tag("details", *content, open=_open_attribute(chips)) if chips else ""

    return _section(
        "Only in " + tag("bdi", found.titles[side]),
        len(own.only),
        about,
        _folded(map(chip, own.only), SHOWN_OF_ONE),
        fold(own.related, "resemble one of the other's, with no proven match"),
        fold(own.untested, "have too few translations to tell"),
    )

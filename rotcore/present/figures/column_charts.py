"""The figures of how components go with a column."""

from collections.abc import Mapping, Sequence

import numpy as np

from rotcore.base.wording import counted, quoted, shortened
from rotcore.methods.table import METHODS
from rotcore.naming.overview import Overview
from rotcore.present.figures.kinds import Curve, Curves, HeatMap
from rotcore.present.figures.palette import SERIES
from rotcore.questions.explanation import Explanation

MOST_GROUPS = 80
"""A heat map has room to name so many groups. Smaller ones are listed only in the table."""
FEWEST_COMPONENTS = 16
"""A heat map of few groups gets further components up to this number, so that it is not bare."""
UNSATURATED_SHARE = 0.8
"""The other, strongest groups may all get the full colour, so that these are not washed out."""
ROW_HEIGHT, LABELS_HEIGHT = 15, 170
MOST_CURVES = len(SERIES)
"""A plot has no more curves than there are colours to tell them apart."""
HEAT_MAP = "Groups against components"
HOW_TO_READ = (
    "Cohen's d is how far a group lies from the other rows, in standard deviations: orange towards "
    "a component's positive pole, and blue towards its negative one. A blank cell is not "
    "significant. Each group brings its strongest components, and each of those is named after "
    "the pole that its strongest cell points to."
)


def _diagonal(found: Explanation, order: Sequence[int]) -> tuple[list[int], list[int]]:
    """Return the groups and the components to show, ordered so that their cells form a diagonal.

    `order` lists the components with related ones next to each other.
    """
    groups = [
        group for group in range(len(found.groups))[:MOST_GROUPS] if found.significant[group].any()
    ]
    strength = np.where(found.significant, np.abs(found.effect), 0)
    best = strength.argmax(axis=1)
    components = {int(best[group]) for group in groups}
    for each in found.findings:
        if len(components) < FEWEST_COMPONENTS and each.group in groups:
            components.add(each.k)
    # With few groups, each has several components, and those are easiest to read side by side.
    if len(components) > 2 * len(groups):
        owners = found.effect[groups].argmax(axis=0)
        return groups, sorted(
            components, key=lambda k: (owners[k], -strength[groups[owners[k]], k])
        )
    place = {k: at for at, k in enumerate(order)}
    columns = sorted(components, key=lambda k: place.get(k, len(place) + k))
    return sorted(groups, key=lambda g: (columns.index(best[g]), -strength[g].max())), columns


def groups_map(found: Explanation, overview: Overview, own_names: Mapping[int, str]) -> HeatMap:
    """Return a heat map of groups against components, with only significant cells shaded.

    A column is named after the pole that its strongest cell points to, since the component's
    title may be that of the other pole.
    """

    def pole_title(k: int, effect: float) -> str:
        return overview.descriptions[k].towards(1 if effect >= 0 else -1, own_names.get(k, ""))

    groups, components = _diagonal(found, [k for k, _ in overview.order])
    cells = np.ix_(groups, components)
    effect = np.where(found.significant[cells], found.effect[cells], 0)
    strongest = effect[np.abs(effect).argmax(axis=0), range(len(components))]
    names = [found.groups[group] for group in groups]
    details = [
        [
            f"{shortened(name, 60)}\n{k}: {pole_title(k, found.effect[group, k])}\n"
            f"d = {found.effect[group, k]:.2f}"
            + ("" if found.significant[group, k] else ", not significant")
            for k in components
        ]
        for name, group in zip(names, groups, strict=True)
    ]
    return HeatMap(
        HEAT_MAP,
        effect,
        names,
        [f"{k} {pole_title(k, d)}" for k, d in zip(components, strongest, strict=True)],
        details,
        reach=float(np.quantile(np.abs(effect).max(axis=1), UNSATURATED_SHARE)),
        unit="d",
        components=components,
        names_on_top=True,
        most_names=MOST_GROUPS,
        longest_on_screen=(38, 30),
        height=LABELS_HEIGHT + 40 + max(ROW_HEIGHT * len(groups), min(45 * len(groups), 400), 140),
    )


def groups_caption(found: Explanation, model_title: str) -> str:
    """Return the caption that lets the heat map of groups stand alone on a page."""
    shown, _ = _diagonal(found, order=())
    method = METHODS[found.rotation.method].title
    return (
        f"The column {quoted(found.target.name)} of {model_title}, against its {method} "
        f"components, for {len(shown):,} of {counted(len(found.groups), 'tested group')}. "
        f"{HOW_TO_READ}"
    )


def curve_name(k: int, title: str) -> str:
    return shortened(f"{k}: {title}", 44)


def curves(title: str, found: Explanation, shown: Mapping[int, str]) -> Curves:
    """Return components' means along a number or a date. `shown` has each one's title."""
    lines = [
        Curve(curve_name(k, name), range(len(found.curves)), found.curves[:, k], colour)
        for (k, name), colour in zip(shown.items(), SERIES, strict=False)
    ]
    return Curves(
        title,
        lines,
        found.target.name,
        "mean, in standard deviations",
        steps=found.target.steps,
        height=340 + 20 * len(lines),
    )

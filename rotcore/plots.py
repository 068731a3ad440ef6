"""The app's figures, as plotly figures of your own."""

from collections.abc import Sequence

import numpy as np

from rotcore.base.errors import RotcoreError, require_type
from rotcore.comparison.pair import Pair
from rotcore.components.rotation import Rotation, source_scores
from rotcore.methods.chance import chance
from rotcore.methods.table import METHODS
from rotcore.present.figures import charts, column_charts
from rotcore.present.figures import matches as heat_maps
from rotcore.present.figures.charts import Figure
from rotcore.questions.explanation import Explanation
from rotcore.questions.targets import CATEGORIES


def singular_values(rotation: Rotation, log: bool = False) -> Figure:
    require_type(rotation, Rotation, "rotcore.rotate")
    return charts.singular_values(rotation, log=log)


def interpretability(rotation: Rotation, normalized: bool = True) -> Figure:
    """Beside that of the source axes."""
    require_type(rotation, Rotation, "rotcore.rotate")
    if not (normalized or rotation.coder.keeps_cosines):
        raise RotcoreError(
            f"{METHODS[rotation.method].title} changes cosines, "
            "so only the normalized score compares."
        )
    score = "normalized_interpretability" if normalized else "interpretability"
    source = source_scores(rotation.model, rotation.source_dims)[score]
    title = score.replace("_", " ").capitalize()
    return charts.against_source(
        title, source, rotation.method, getattr(rotation, score), log=not normalized
    )


def coherence(rotation: Rotation, *others: Rotation) -> Figure:
    """Of each component, beside what random directions give."""
    for each in (rotation, *others):
        require_type(each, Rotation, "rotcore.rotate")
    series = {METHODS[each.method].title: each.coherence for each in (rotation, *others)}
    level = "Random", chance(rotation.model)["coherence"]
    return charts.curves("Coherence of each component", series, dots=True, level=level, height=340)


def column(found: Explanation) -> Figure:
    """Groups against components, or the strongest components along a number or a date."""
    require_type(found, Explanation, "rotcore.explain of a column")
    if not found.findings:
        raise RotcoreError("No component goes with this column, so there is nothing to draw.")
    descriptions = found.rotation.descriptions
    if found.target.kind == CATEGORIES:
        order = [k for k, _ in found.rotation.overview.order]
        return column_charts.groups_map(found, [each.title for each in descriptions], order)
    shown = {each.k: descriptions[each.k].towards(1) for each in found.findings}
    return column_charts.curves("Go with it", found, shown)


def _of_pairs(title: str, pairs: Sequence[Pair], values: Sequence[object], dots: bool) -> Figure:
    series = {METHODS[each.a.method].title: one for each, one in zip(pairs, values, strict=True)}
    return charts.curves(title, series, dots=dots, height=260)


def overlap(pair: Pair, *others: Pair) -> Figure:
    """The paper's Figure 2. Give a pair for each method."""
    pairs = _checked(pair, *others)
    title = f"Overlap: shared extreme {pair.a.model.noun}s, %"
    return _of_pairs(title, pairs, [100 * each.overlap_share for each in pairs], dots=False)


def shift(pair: Pair, *others: Pair) -> Figure:
    """The paper's Figure 3."""
    pairs = _checked(pair, *others)
    shifts = [np.where(each.match < 0, np.nan, each.shift) for each in pairs]
    return _of_pairs("Shift: number minus its match's", pairs, shifts, dots=True)


def matches(pair: Pair) -> list[Figure]:
    """For each model, translation pairs against matched components. Empty if none is real."""
    _checked(pair)
    descriptions = pair.a.descriptions, pair.b.descriptions
    maps = heat_maps.heat_maps(pair, descriptions, heat_maps.titles_of(pair))
    return [heat_maps.plot(each, each.components) for each in maps]


def _checked(*pairs: Pair) -> Sequence[Pair]:
    for each in pairs:
        require_type(each, Pair, "rotcore.compare")
    return pairs

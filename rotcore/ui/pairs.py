"""The sections of the comparison screen."""

from functools import partial

import numpy as np
import streamlit as st

from rotcore import charts
from rotcore.compare import Pair
from rotcore.sources.about import About
from rotcore.ui import controls, markup, poles
from rotcore.ui.link import Link, href
from rotcore.ui.markup import number, tag

NO_Q = "Carrying one model onto the other needs equal dimensions and orthogonal axes."
RESIDUAL = "is the error left when Q = V₁V₂ᵀ carries the first model onto the second."
FEW_WORDS = 1000
PROCRUSTES = "is the error left by the best possible rotation (Procrustes)."


def summary(pair: Pair, source: Pair) -> None:
    first = min(10, len(pair.overlap))
    words = len(pair.a.model)
    overlaps = f"{pair.overlap[:first].mean():.0f}"
    meaning = f"of up to 100 extreme words are shared by the first {first} components."
    if pair.a.method != "source":
        overlaps += f" against {source.overlap[:first].mean():.0f}"
        meaning += " The second figure is for source axes."
    if words < FEW_WORDS:
        chance = min(100**2 / words, words)
        markup.info(
            f"With only {words:,} words, any two components share about {chance:.0f} by chance."
        )
    items = [
        (f"{words:,}", "words are in both models. Each is rotated on these alone."),
        (overlaps, meaning),
    ]
    if pair.residual is None or pair.procrustes_residual is None:
        items += [("No Q", NO_Q)]
    else:
        lost = " It includes what the dropped dimensions held." * bool(pair.a.dims)
        items += [
            (number(pair.residual), RESIDUAL + lost),
            (number(pair.procrustes_residual), PROCRUSTES),
        ]
    markup.figures(*items)


def plots(link: Link, pair: Pair, source: Pair) -> None:
    method, against_source = pair.a.method, partial(charts.against_source, height=260)
    spectra = {"First": pair.a.singular_values, "Second": pair.b.singular_values}
    shifts = [np.where(each.match < 0, np.nan, each.shift) for each in (source, pair)]
    figures = [
        against_source("Overlap: shared words, of 100", source.overlap, method, pair.overlap),
        against_source("Shift: number minus its match's", shifts[0], method, shifts[1], dots=True),
        charts.curves("Singular values", spectra, log=True, height=260),
    ]
    for index, column in enumerate(st.columns(3, gap="medium")):
        with column:
            controls.plot(figures[index], f"pair-{index}", link.to(k="{x}"), marked=True)


def heading(link: Link, pair: Pair) -> None:
    k = link.below("k", len(pair.a))
    title, facts = f"Component {k} has no match", "The second model has fewer components."
    if pair.match[k] >= 0:
        title = f"Component {k} matches {pair.match[k]}"
        facts = (
            f"They share {pair.overlap[k]} of their extreme words, and correlate at "
            f"{number(pair.correlation[k])}. Underlined words are on both lists."
        )
    stepper = controls.stepper(link, k, len(pair.a), controls.copy_link(link.to()))
    st.html(tag("div.title", tag("div", tag("h2", title), tag("p.muted", facts)), stepper))


def side_by_side(link: Link, pair: Pair, abouts: list[About]) -> None:
    """Each pole beside its match, with the second model's sign aligned to the first's."""
    k, settings = link["k"], (link["top"], link["threshold"])
    matched = [(abouts[0], pair.a.component(k, *settings), 1)]
    if pair.match[k] >= 0:
        matched.append((abouts[1], pair.b.component(pair.match[k], *settings), int(pair.sign[k])))

    def word_address(model_id: str, word: str) -> str:
        rotation = {name: link[name] for name in ("words", "method", "dims")}
        return href("word", {"model": model_id, "word": word, **rotation})

    for side in (-1, 1):
        shown = [component.poles[side * sign > 0] for _, component, sign in matched]
        rows = set(shown[0].rows) & set(shown[1].rows) if len(shown) > 1 else set()
        panels = []
        for (about, component, sign), pole in zip(matched, shown, strict=True):
            shared = {component.rotation.model.words[row] for row in rows}
            address = partial(word_address, about.name)
            panels.append(poles.panel(pole, address, shared=shared, sign=sign, owner=about.title))
        st.html(tag("div.poles.small", *panels))
    markup.caption(" ".join(dict.fromkeys(about.acknowledgement for about in abouts)))

"""Two models or two retrainings, component against component."""

import streamlit as st

from rotcore import charts
from rotcore.compare import Pair
from rotcore.errors import RotcoreError
from rotcore.export.code import Name, call
from rotcore.export.spreadsheet import pair_csv
from rotcore.library.rotations import comparison
from rotcore.rotations.methods import METHODS
from rotcore.sources.about import About
from rotcore.ui import chooser, controls, exports, markup, poles, retraining
from rotcore.ui.app import main
from rotcore.ui.link import Link, href
from rotcore.ui.markup import number, tag
from rotcore.ui.opening import check_dims, open_model, settle_words
from rotcore.ui.waiting import result


def render() -> None:
    link = Link("compare", ["a", "b", "words", "method", "dims", "match", "k", "top", "threshold"])
    if not st.query_params:  # component 0 is only the mean direction
        link.values["k"] = 1
    retraining.follow(link)
    retraining.report_failure()
    settings = controls.row()
    with settings:
        chooser.pick(link, "a", "First model")
        chooser.pick(link, "b", "Second model")
    (about_a, a), (about_b, b) = open_model(link, "a"), open_model(link, "b")
    settle_words(link, a, b)
    for model in (a, b):
        check_dims(link, model)
    with settings:
        controls.rotation(link, a, b)
        st.segmented_control(
            "Match words",
            ["exact", "loose"],
            required=True,
            help="Loose matching ignores case, Unicode form and tags such as _NOUN.",
            **link.bound("match"),
        )
        with st.popover("Retrain"):
            retraining.form()
    loose = link["match"] == "loose"
    try:
        pair = result(comparison(a, b, link["method"], link["dims"], loose))
    except RotcoreError as error:
        markup.error(error)
        return
    source = result(comparison(a, b, "source", link["dims"], loose))
    for note in pair.notes:
        markup.info(note)
    markup.heading(
        "Do two models share their components?",
        "Two trainings of one model share almost no source axes, yet their first principal "
        "components are the same.",
        level=1,
    )
    summary(pair, source)
    plots(link, pair, source)
    matched(link, pair, about_a, about_b)


def summary(pair: Pair, source: Pair) -> None:
    first = min(10, len(pair.overlap))
    items = [
        (f"{len(pair.a.model):,}", "words are in both models. Each is rotated on these alone."),
        (
            f"{pair.overlap[:first].mean():.0f} against {source.overlap[:first].mean():.0f}",
            f"of 100 extreme words are shared by the first {first} {METHODS[pair.a.method].title} "
            "components, against source axes.",
        ),
    ]
    if pair.residual is None or pair.procrustes_residual is None:
        items.append(
            (
                "No Q",
                "No rotation carries one model onto the other: that needs equal dimensions and "
                "orthogonal axes.",
            )
        )
    else:
        items.append(
            (
                number(pair.residual),
                "is the error left when Q = V₁V₂ᵀ carries the first model onto the second. "
                "Unrelated vectors leave 1.41.",
            )
        )
        items.append(
            (
                number(pair.procrustes_residual),
                "is the error left by the best possible rotation (Procrustes).",
            )
        )
    markup.figures(*items)


def plots(link: Link, pair: Pair, source: Pair) -> None:
    spectra = {"First": pair.a.singular_values, "Second": pair.b.singular_values}
    method = pair.a.method
    figures = {
        "overlap": charts.against_source(
            "Overlap: shared words, of 100", source.overlap, method, pair.overlap, height=260
        ),
        "shift": charts.against_source(
            "Alignment shift: number minus its match's",
            source.shift,
            method,
            pair.shift,
            dots=True,
            height=260,
        ),
        "spectra": charts.curves("Singular values", spectra, log=True, height=260),
    }
    for column, (key, figure) in zip(st.columns(3, gap="medium"), figures.items(), strict=True):
        with column:
            controls.plot(figure, key, link.to(k="{x}"), marked=True)


def matched(link: Link, pair: Pair, *abouts: About) -> None:
    k = link.below("k", len(pair.a))
    match = int(pair.match[k])
    title, facts = f"Component {k} has no match", "The second model has fewer components."
    components = [pair.a.component(k, link["top"], link["threshold"])]
    if match >= 0:
        components.append(pair.b.component(match, link["top"], link["threshold"]))
        title = f"Component {k} matches {match}"
        facts = (
            f"They share {pair.overlap[k]} of their 100 extreme words, and correlate at "
            f"{number(pair.correlation[k])}. Underlined words are on both lists."
        )
    with controls.row():
        names = tag("div", tag("h2", title), tag("p.muted", facts))
        st.html(
            tag(
                "div.title",
                names,
                controls.stepper(link, k, len(pair.a), controls.copy_link(link.to())),
            )
        )
        controls.poles(link)
        export(link, pair)
    sides = [
        each.poles[:: int(sign)] for each, sign in zip(components, (1, pair.sign[k]), strict=False)
    ]
    for side in range(2):
        shared = (
            set.intersection(*(set(each[side].rows.tolist()) for each in sides))
            if match >= 0
            else set()
        )
        panels = []
        for each, about, sign in zip(sides, abouts, (1, int(pair.sign[k])), strict=False):
            vocabulary = each[side].component.rotation.model.words
            settings = {"model": about.name, "words": link["words"], "method": link["method"]}

            def address(word: str, settings: dict[str, object] = settings) -> str:
                return href("word", settings | {"word": word})

            panels.append(
                poles.panel(
                    each[side], address, (), {vocabulary[row] for row in shared}, sign, about.title
                )
            )
        st.html(tag("div.poles.small", *panels))
    markup.caption(
        *dict.fromkeys(
            f"{about.credit}. Licence: {about.licence}. " for about in abouts if about.credit
        )
    )


def export(link: Link, pair: Pair) -> None:
    if (menu := exports.menu()).open:
        with menu:
            exports.download("CSV of matches", lambda: pair_csv(pair), "comparison.csv", "text/csv")
            settings = {
                "method": link["method"],
                "dims": link["dims"],
                "loose": link["match"] == "loose" or None,
            }
            loads = (f"{name} = {exports.load_code(link, name)}" for name in "ab")
            exports.python(
                *loads, f"pair = {call('rotcore.compare', Name('a'), Name('b'), **settings)}"
            )


if __name__ == "__main__":
    main()

"""Two models or two retrainings, component against component."""

import streamlit as st

from rotcore.compare import Pair
from rotcore.errors import RotcoreError
from rotcore.export.code import Name, call
from rotcore.export.spreadsheet import pair_csv
from rotcore.library.rotations import comparison
from rotcore.ui import controls, exports, markup, pairs, pickers, retraining
from rotcore.ui.app import main
from rotcore.ui.link import Link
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
        pickers.model(link, "a", "First model")
        pickers.model(link, "b", "Second model")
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
        "Given enough text, two trainings of one model share almost no source axes, yet their "
        "first principal components agree.",
        level=1,
    )
    pairs.summary(pair, source)
    pairs.plots(link, pair, source)
    with controls.row("pair"):
        pairs.heading(link, pair)
        controls.poles(link)
        export(link, pair)
    pairs.side_by_side(link, pair, [about_a, about_b])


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

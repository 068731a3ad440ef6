"""One word, two words, or a list of them, and the components that matter to them."""

import numpy as np
import streamlit as st

from rotcore.arrays import largest
from rotcore.components import words
from rotcore.components.words import Ranked
from rotcore.errors import counted, quoted
from rotcore.library.rotations import search
from rotcore.ui import controls, exports, markup, notes, poles
from rotcore.ui.app import main
from rotcore.ui.link import CARRIED, LONGEST_LIST, Link
from rotcore.ui.markup import bar, listed, number, tag
from rotcore.ui.opening import View, open_view
from rotcore.ui.waiting import result

COMPONENTS, NEIGHBOURS = 8, 24


def render() -> None:
    view = open_view(Link("word", [*CARRIED, "word", "other", "list"]))
    link = view.link
    if not link["word"]:
        example = view.rotation.component(min(7, len(view.rotation) - 1), top=1)
        link.settle(word=[*example.positive.words, view.model.embedding.words[0]][0])
    with controls.row():
        controls.model_name(view)
        st.text_input("Word", width=200, **link.bound("word"))
        st.text_input("Second word", placeholder="To compare", width=200, **link.bound("other"))
        controls.rotation(link, view.model)
        if (menu := exports.menu()).open:
            with menu:
                exports.python(
                    *exports.rotation_code(view),
                    f"rotation.coordinates[model.index[{link['word']!r}]]",
                )
        st.html(controls.copy_link(link.to()), width="content")
    row, other = look_up(view, "word"), look_up(view, "other") if link["other"] else None
    if row is not None and other is not None:
        two_words(view, row, other)
    if row is not None:
        one_word(view, row)
    word_list(view)


def chips(view: View, setting: str, found: list[tuple[str, str]]) -> None:
    shown = (
        tag("div.cluster", poles.chip(word, view.link.to(**{setting: word}), value))
        for word, value in found
    )
    st.html(tag("div.clusters", *shown))


def look_up(view: View, setting: str) -> int | None:
    index, query = result(search(view.model)), view.link[setting]
    vocabulary = view.model.embedding.words
    if not (rows := index.matches(query)):
        near = index.suggestions(query)
        markup.info(
            f"{quoted(query)} is not among these {len(vocabulary):,} "
            f"words.{' Did you mean one of these?' * bool(near)}"
        )
        chips(view, setting, [(word, "") for word in near])
        return None
    if len(rows) > 1:
        others = (
            tag("a", tag("bdi", vocabulary[row]), href=view.link.to(**{setting: vocabulary[row]}))
            for row in rows[1:9]
        )
        markup.caption(
            f"Showing {quoted(vocabulary[rows[0]])}. The model also has: ",
            markup.Html(", ".join(others)),
        )
    return rows[0]


def ranking(view: View, ranked: Ranked, unit: str, sides: list[float] | None = None) -> None:
    """Components, each with its title and the top of the pole that the words are at."""
    with st.spinner("Labelling…"):
        descriptions = result(view.tasks.descriptions())
    own, longest = notes.attached(view), max(abs(value) for _, value in ranked) or 1
    lines = []
    for (k, value), side in zip(ranked, sides or [value for _, value in ranked], strict=True):
        pole = view.rotation.component(k, top=6).poles[side > 0]
        title = (own[k].name if k in own else "") or descriptions[k].title
        number_cell = tag("th", tag("a.row", str(k), href=view.link.to("component", k=k)))
        about = tag(
            "td",
            tag("b", tag("bdi", title)),
            tag("p.muted", f"{pole.name} pole: ", listed(pole.words)),
        )
        score = tag(
            "td.score",
            number(value, 1 if unit else 3),
            unit,
            bar(value / longest, side * bool(unit)),
        )
        lines.append(markup.row(number_cell, about, score))
    st.html(markup.table(lines))


def one_word(view: View, row: int) -> None:
    model = view.model.embedding
    markup.heading(
        model.words[row],
        f"Word {row + 1:,} of {len(model):,}{' by frequency' * model.by_frequency}.",
        level=1,
    )
    components, nearest = st.columns([3, 2], gap="large")
    with nearest:
        markup.heading("Nearest neighbours", "By cosine in the model itself.")
        found = words.neighbours(model, row, NEIGHBOURS)
        chips(view, "word", [(model.words[other], number(cosine)) for other, cosine in found])
    with components:
        markup.heading(
            "Where it stands out", "Its distance from the average word, in standard deviations."
        )
        spread = result(view.tasks.spread())
        ranking(view, words.standing_out(view.rotation, row, spread, COMPONENTS), " σ")


def two_words(view: View, row: int, other: int) -> None:
    model, terms = view.model.embedding, words.cosine_terms(view.rotation, row, other)
    cosine = float(model.unit([row])[0] @ model.unit([other])[0])
    strongest = largest(np.abs(terms), COMPONENTS).tolist()
    whole = "" if view.rotation.orthogonal else ", their cosine along ICA's axes"
    markup.heading(
        f"{model.words[row]} and {model.words[other]}: cosine {number(cosine)}",
        f"Each component adds the product of their coordinates. These {len(strongest)} give "
        f"{number(terms[strongest].sum())}, and all {len(terms):,} give "
        f"{number(terms.sum())}{whole}.",
        level=1,
    )
    ranking(
        view,
        [(k, float(terms[k])) for k in strongest],
        "",
        view.rotation.coordinates[row, strongest].tolist(),
    )


def word_list(view: View) -> None:
    markup.heading(
        "A list of words",
        "Paste a group, such as colours or surnames, to find the components that set it apart "
        "from the other words.",
    )
    pasted, found = st.columns([2, 3], gap="large")
    with pasted:
        st.text_area(
            "Words, separated by lines, commas or spaces",
            height=160,
            max_chars=LONGEST_LIST,
            **view.link.bound("list"),
        )
    rows, missing = result(search(view.model)).split_list(view.link["list"])
    with pasted:
        if missing:
            markup.info(f"Not found: {', '.join(missing)}")
    with found:
        if rows:
            markup.caption(
                f"{counted(len(rows), 'word')} found. The gap between their mean and the rest, in "
                "standard deviations:"
            )
            spread = result(view.tasks.spread())
            ranking(view, words.separating(view.rotation, rows, spread, COMPONENTS), " σ")


if __name__ == "__main__":
    main()

"""Look up one word, two, a list of them or a text, and the components that matter to them."""

from collections.abc import Iterator

import numpy as np
import streamlit as st
from markupsafe import Markup

from rotcore.arrays import largest
from rotcore.components import words
from rotcore.components.search import Search
from rotcore.naming.vocabulary import vocabulary_of
from rotcore.ui import controls, exports, markup, poles, text_lookup
from rotcore.ui.address import Address
from rotcore.ui.app import main
from rotcore.ui.links import CARRIED, LONGEST_TEXT
from rotcore.ui.markup import listed, number, tag
from rotcore.ui.opening import View, open_view
from rotcore.ui.ranking import ranking
from rotcore.ui.waiting import result
from rotcore.wording import counted, quoted, visible

COMPONENTS, NEIGHBOURS = 8, 24


def render() -> None:
    view = open_view(Address("word", [*CARRIED, "word", "other", "list"]))
    if view.model.embedding.holds_texts:
        text_lookup.render(view)
        return
    link, search = view.link, result(view.model.search())
    if not link["word"]:
        example = view.rotation.component(min(7, len(view.rotation) - 1), top=1)
        link.settle(word=[*example.positive.words, view.model.embedding.words[0]][0][:LONGEST_TEXT])
    with controls.row():
        controls.model_name(view)
        st.text_input("Word", width=200, **link.bound("word"))
        st.text_input("Second word", placeholder="To compare", width=200, **link.bound("other"))
        controls.rotation(link, view.model)
        menu = exports.menu()
        st.html(controls.copy_link(link.to()), width="content")
    link.show_refusals("word", "other")
    row = look_up(view, search, "word")
    other = look_up(view, search, "other") if link["other"] else None
    rows, missing = search.split_list(link["list"])
    if menu.open:
        with menu:
            exports.python(*exports.rotation_code(view), *code(view, row, other, rows))
    if row is not None and other is not None:
        two_words(view, row, other)
    if row is not None:
        one_word(view, row)
    word_list(view, rows, missing)


def code(view: View, row: int | None, other: int | None, rows: list[int]) -> Iterator[str]:
    vocabulary = view.model.embedding.words
    yield "y = rotation.coordinates"
    if row is not None:
        yield f"word = model.index[{vocabulary[row]!r}]"
        yield "standing = (y[word] - y.mean(axis=0)) / y.std(axis=0)"
        yield f"print(np.argsort(-abs(standing))[:{COMPONENTS}])  # where it stands out"
        yield "unit = model.vectors / np.linalg.norm(model.vectors, axis=1, keepdims=True)"
        yield f"nearest = np.argsort(-unit @ unit[word])[1:{NEIGHBOURS + 1}]"
        yield "print([model.words[row] for row in nearest])"
    if row is not None and other is not None:
        yield f"other = model.index[{vocabulary[other]!r}]"
        scale = (
            "" if view.rotation.orthogonal else " / np.linalg.norm(y[[word, other]], axis=1).prod()"
        )
        yield f"terms = y[word] * y[other]{scale}"
        yield f"print(unit[word] @ unit[other], np.argsort(-abs(terms))[:{COMPONENTS}])"
    if rows:
        yield f"listed = np.isin(model.words, {[vocabulary[each] for each in rows]!r})"
        yield "gap = (y[listed].mean(axis=0) - y[~listed].mean(axis=0)) / y.std(axis=0)"
        yield f"print(np.argsort(-abs(gap))[:{COMPONENTS}])  # what sets the list apart"


def chips(view: View, setting: str, found: list[tuple[str, str]]) -> None:
    model = view.model.embedding
    glosses = (
        {}
        if view.link["gloss"]
        else {word: vocabulary_of(model).gloss(model.index[word]) for word, _ in found}
    )
    shown = (
        tag(
            "div.cluster",
            poles.chip(word, view.link.to(**{setting: word}), value, gloss=glosses.get(word, "")),
        )
        for word, value in found
    )
    st.html(tag("div.clusters", *shown))


def look_up(view: View, index: Search, setting: str) -> int | None:
    query = view.link[setting]
    vocabulary = view.model.embedding.words
    if not (rows := index.matches(query)):
        translated = vocabulary_of(view.model.embedding).rows_meaning(query.strip().lower())
        near = [vocabulary[row] for row in translated[:8]] or index.suggestions(query)
        markup.info(
            f"{quoted(query)} is not among these {len(vocabulary):,} "
            f"words.{' Did you mean one of these?' if near else ''}"
        )
        chips(view, setting, [(word, "") for word in near])
        return None
    if len(rows) > 1:
        others = (
            tag("a", markup.word(vocabulary[row]), href=view.link.to(**{setting: vocabulary[row]}))
            for row in rows[1:9]
        )
        markup.caption(
            f"Showing {quoted(vocabulary[rows[0]])}. The model also has: ",
            Markup(", ").join(others),
        )
    return rows[0]


def one_word(view: View, row: int) -> None:
    model = view.model.embedding
    markup.heading(
        markup.word(model.words[row]),
        f"Word {row + 1:,} of {len(model):,}{' by frequency' if model.by_frequency else ''}.",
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
        spread = result(view.model.spread(view.rotation))
        ranking(view, words.standing_out(view.rotation.coordinates[row], spread, COMPONENTS), " σ")


def two_words(view: View, row: int, other: int) -> None:
    model, terms = view.model.embedding, words.cosine_terms(view.rotation, row, other)
    cosine = float(model.unit([row])[0] @ model.unit([other])[0])
    strongest = largest(np.abs(terms), COMPONENTS).tolist()
    whole = "" if view.rotation.orthogonal else ", their cosine along ICA's axes"
    markup.heading(
        listed([model.words[row], model.words[other]], " and ") + f": cosine {number(cosine)}",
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


def word_list(view: View, rows: list[int], missing: list[str]) -> None:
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
            **view.link.bound("list"),
        )
        view.link.show_refusals("list")
        if missing:
            markup.info(f"Not found: {', '.join(map(visible, missing))}")
    with found:
        if rows:
            markup.caption(
                f"{counted(len(rows), 'word')} found. The gap between their mean and the rest, in "
                "standard deviations:"
            )
            spread = result(view.model.spread(view.rotation))
            ranking(view, words.separating(view.rotation, rows, spread, COMPONENTS), " σ")


if __name__ == "__main__":
    main()

"""Two models or two retrainings, component against component."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np
import streamlit as st

from rotcore.comparison import Pair
from rotcore.comparison.retraining import TRAINERS, Training
from rotcore.errors import RotcoreError
from rotcore.export import charts
from rotcore.export.spreadsheet import pair_csv
from rotcore.sources import intake
from rotcore.sources.catalogue import CATALOGUE
from rotcore.sources.python import Code, call
from rotcore.sources.samples import SAMPLES
from rotcore.sources.source import About, Source
from rotcore.sources.uploaded import listed_uploads
from rotcore.store.disk import digest
from rotcore.store.jobs import HEAVY_SECONDS
from rotcore.store.uploads import content_hash
from rotcore.ui import controls, exports, markup, poles, session
from rotcore.ui.address import Address
from rotcore.ui.app import main
from rotcore.ui.links import href
from rotcore.ui.markup import number, tag
from rotcore.ui.opening import open_model, settle, settle_dims
from rotcore.ui.uploading import Uploader
from rotcore.ui.waiting import result, watch

SETTINGS = ("a", "b", "words", "method", "dims", "match", "k", "top", "threshold", "training")
NO_Q = "Carrying one model onto the other needs equal dimensions and orthogonal axes."
RESIDUAL = "is the error left when Q = V₁V₂ᵀ carries the first model onto the second."
FEW_WORDS = 1000
PROCRUSTES = "is the error left by the best possible rotation (Procrustes)."


def render() -> None:
    link = Address("compare", SETTINGS)
    if not st.query_params:  # component 0 is only the mean direction
        link.values["k"] = 1
    if link["training"]:
        follow_training(link)
    settings = controls.row()
    with settings:
        titles = model_titles(link)
        picker(link, "a", "First model", titles)
        picker(link, "b", "Second model", titles)
    (first, a), (second, b) = open_model(link, "a"), open_model(link, "b")
    settle(link, a, b)
    loose = link["match"] == "loose"
    try:
        settle_dims(link, partial(a.automatic_dims, other=b, loose=loose))
    except RotcoreError:  # comparing fails in the same way, below the settings that can mend it
        link.values["dims"] = None
    with settings:
        controls.rotation(link, a, b)
        st.segmented_control(
            a.embedding.reworded("Match words"),
            ["exact", "loose"],
            required=True,
            help="Loose matching ignores case, Unicode form and tags such as _NOUN.",
            **link.bound("match"),
        )
        with st.popover("Retrain"):
            training_form(link)
    trainings(link)
    place = st.empty()
    try:
        pair = result(a.compared(b, link["method"], link["dims"], loose), place)
    except RotcoreError as error:
        markup.error(error)
        return
    source = result(a.compared(b, "source", link["dims"], loose), place)
    session.store().cache.memory.last_view = [a.embedding, b.embedding, pair, source]
    for note in pair.notes:
        markup.info(note)
    markup.heading(
        "Do two models share their components?",
        "Given enough text, two trainings of one model share almost no source axes, yet their "
        "first principal components agree.",
        level=1,
    )
    summary(pair, source)
    plots(link, pair, source)
    with controls.row("pair"):
        heading(link, pair)
        controls.poles(link, pair.a.model)
        export(link, pair, first, second)
    side_by_side(link, pair, [first.about, second.about])


def model_titles(link: Address) -> dict[str, str]:
    store = session.store()
    titles = {name: about.title for name, about in SAMPLES.items()}
    titles |= {
        name: claim.title
        for name, upload, claim in listed_uploads(store, session.visitor(), "model")
        if upload
    }
    fetched = store.downloads.every() if store.mode.manages_downloads else {}
    for name in [
        *fetched,
        *st.session_state.get("carried", {}).get("model", []),
        link["a"],
        link["b"],
    ]:
        titles.setdefault(name, name)
        with suppress(RotcoreError):
            titles[name] = session.source(name).about.title
    titles |= {name: entry.title for name, entry in CATALOGUE.items()}
    repeats = Counter(titles.values())
    return {
        name: f"{title} ({name[-6:]})" if repeats[title] > 1 else title
        for name, title in titles.items()
    }


def picker(link: Address, setting: str, label: str, titles: dict[str, str]) -> None:
    st.selectbox(
        label,
        list(titles),
        format_func=lambda name: titles.get(name, name),
        accept_new_options=True,
        help="To compare a file, open it on the Model screen first. You can type "
        "hf:owner/name here.",
        **link.bound(setting),
    )


def summary(pair: Pair, source: Pair) -> None:
    first = min(10, len(pair.overlap))
    words = len(pair.a.model)
    overlaps = f"{pair.overlap_share[:first].mean():.0%}"
    meaning = f"of their extreme {pair.a.model.noun}s are shared by the first {first} components."
    if pair.a.method != "source":
        overlaps += f" against {source.overlap_share[:first].mean():.0%}"
        meaning += " The second figure is for source axes."
    if words < FEW_WORDS:
        chance = min(100 / words, 1)
        markup.info(
            f"With only {words:,} {pair.a.model.noun}s, any two components share about "
            f"{chance:.0%} by chance."
        )
    items = [
        (f"{words:,}", f"{pair.a.model.noun}s are in both models. Each is rotated on these alone."),
        (overlaps, meaning),
    ]
    if pair.residual is None or pair.procrustes_residual is None:
        items += [("No Q", NO_Q)]
    else:
        lost = " It includes what the dropped dimensions held." if pair.a.dims else ""
        items += [
            (number(pair.residual), RESIDUAL + lost),
            (number(pair.procrustes_residual), PROCRUSTES),
        ]
    markup.figures(*items)


def plots(link: Address, pair: Pair, source: Pair) -> None:
    method, against_source = pair.a.method, partial(charts.against_source, height=260)
    spectra = {
        name: each.singular_values[: each.dims]
        for name, each in (("First", pair.a), ("Second", pair.b))
    }
    shifts = [np.where(each.match < 0, np.nan, each.shift) for each in (source, pair)]
    figures = [
        against_source(
            pair.a.model.reworded("Overlap: shared extreme words, %"),
            100 * source.overlap_share,
            method,
            100 * pair.overlap_share,
        ),
        against_source("Shift: number minus its match's", shifts[0], method, shifts[1], dots=True),
        charts.curves("Singular values", spectra, log=True, height=260),
    ]
    leads = controls.components_by_method(link, link.screen)
    leads["First"] = leads["SVD"]
    for index, column in enumerate(st.columns(3, gap="medium")):
        with column:
            controls.plot(figures[index], f"pair-{index}", leads, marked=True)


def heading(link: Address, pair: Pair) -> None:
    k = link.below("k", len(pair.a))
    title, facts = f"Component {k} has no match", "The second model has fewer components."
    if pair.match[k] >= 0:
        title = f"Component {k} matches {pair.match[k]}"
        facts = (
            f"They share {pair.overlap[k]} of their extreme {pair.a.model.noun}s, and correlate at "
            f"{number(pair.correlation[k])}."
        )
        facts += "" if pair.a.model.holds_texts else " Underlined words are on both lists."
    stepper = controls.stepper(link, k, len(pair.a), controls.copy_link(link.to()))
    st.html(tag("div.title", tag("div", tag("h2", title), tag("p.muted", facts)), stepper))


def side_by_side(link: Address, pair: Pair, abouts: list[About]) -> None:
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


def export(link: Address, pair: Pair, first: Source, second: Source) -> None:
    if not (menu := exports.menu()).open:
        return
    loose, k = link["match"] == "loose" or None, link["k"]
    compare = call(
        "rotcore.compare",
        Code("a"),
        Code("b"),
        method=link["method"],
        dims=link["dims"],
        loose=loose,
    )
    settings = f"top={link['top']}, threshold={link['threshold']}"
    match = [f"print(pair.b.component(pair.match[{k}], {settings}))"] if pair.match[k] >= 0 else []
    with menu:
        exports.download("CSV of matches", lambda: pair_csv(pair), "comparison.csv", "text/csv")
        exports.python(
            f"a = {first.python(link['words'])}",
            f"b = {second.python(link['words'])}",
            f"pair = {compare}",
            "print(pair.match, pair.overlap)",
            f"print(pair.a.component({k}, {settings}))",
            *match,
        )


def training_form(link: Address) -> None:
    store, visitor = session.store(), session.visitor()
    if not store.mode.retrains:
        markup.caption(
            "Retraining is off on a shared server. On your own machine, run `rotcore "
            "retrain corpus.txt`."
        )
        return
    markup.caption(
        "Two skip-gram models that differ only in seed. A million words of plain text "
        "give a clear result."
    )
    uploader = Uploader("training", "A plain-text corpus", store.limits.corpus_mb)
    algorithm = st.segmented_control(
        "Algorithm",
        list(TRAINERS),
        default=Training.algorithm,
        required=True,
        format_func=TRAINERS.__getitem__,
    )
    encoding = uploader.encoding()

    def train() -> None:
        corpus, training = replace(uploader.take()[0], encoding=encoding), Training(algorithm)
        key = digest(content_hash(corpus), algorithm, encoding)
        work = partial(intake.retrain, store, corpus, training, visitor)
        store.jobs.submit(
            key, f"Training twice on {corpus.name}", work, 2 * HEAVY_SECONDS, patient=True
        )
        link.go(training=key)

    if st.button("Train twice", type="primary", disabled=not uploader.chosen):
        try:
            train()
        except RotcoreError as error:
            session.report("training", error, is_error=True)
        st.rerun()


def trainings(link: Address) -> None:
    with st.container():
        session.show_report("training")
        for key, job in list(session.store().jobs.patient.items()):
            state = " has ended. " if job.future.done() else " is under way. "
            markup.caption(
                tag("bdi", job.title), state, tag("a", "Show it", href=link.to(training=key))
            )


def follow_training(link: Address) -> None:
    """While a training runs, its address is its progress bar."""
    jobs, key = session.store().jobs, link["training"]
    if job := jobs.patient.get(key):
        place = st.container(key="training").empty()
        st.button("Cancel", on_click=setattr, args=(job, "is_cancelled", True))
        try:
            a, b = watch(job, place, "You can leave this page. Both models will be stored.")
            link.go(a=a, b=b, k=1, training="")
        except RotcoreError as error:
            session.report("training", f"{job.title}: {error}", is_error=True)
            link.go(training="")
        jobs.patient.pop(key, None)
    else:
        session.report(
            "training", "That training is over. If it finished, its models are in the lists."
        )
        link.go(training="")
    st.rerun()


if __name__ == "__main__":
    main()

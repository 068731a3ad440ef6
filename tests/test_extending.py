"""A new kind of row and a new method need only their rows in the tables."""

import csv
import io
import re

import numpy as np
import pytest
import streamlit

import rotcore
from rotcore import serving
from rotcore.methods.coder import Coder
from rotcore.methods.linear import LinearMethod
from rotcore.methods.method import Method
from rotcore.present.report import Report
from rotcore.sources.source import About
from tests import extension
from tests.extension import FEATURES, KEYS, PLANTED, chords
from tests.screens import exported, follow, markup, screen, text, text_of

FOREIGN = re.compile(r".{0,40}(?:\bwords?|\btexts?|\bICA|: None|negative pole)\b.{0,20}", re.I)
ON_TRAINING = "A million words of plain text"
LISTS = "low: key0, key1 <b>\nhigh: key2, key3 <b>"


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    extension.register(monkeypatch)


@pytest.fixture
def rotation():
    return rotcore.rotate(chords(), "centres")


@pytest.fixture
def downloads(monkeypatch):
    """The functions behind the download buttons that have been drawn, by title."""
    offered = {}
    monkeypatch.setattr(
        streamlit, "download_button", lambda title, make, *_, **__: offered.update({title: make})
    )
    return offered


def test_every_planted_direction_is_found_and_named(rotation):
    assert len(rotation) == FEATURES == 4 * rotation.model.dimensions
    cosines = PLANTED @ rotation.axes
    assert cosines.max(axis=1).min() > 0.99
    assert [rotation.component(k).name for k in cosines.argmax(axis=1)] == [
        f"In key{key}" for key in range(FEATURES)
    ]
    assert rotation.coordinates.min() == 0
    assert np.allclose(rotation.transform(3 * rotation.model.vectors), rotation.coordinates)
    assert rotation.stability.min() > 0.9


def test_erasing_a_component_takes_it_from_its_own_rows_alone(rotation):
    k = int(np.argmax(PLANTED[0] @ rotation.axes))
    before, is_active = rotation.model.vectors, rotation.coordinates[:, k] > 0
    after = rotcore.erase(rotation, k).vectors
    assert np.allclose(after[~is_active], before[~is_active])
    assert np.abs(after[KEYS == 0] @ rotation.axes[:, k]).max() < 1e-5


def test_python_draws_everything(rotation):
    model, lists = rotation.model, {"low": ["key0 "], "high": ["key2 "]}
    results = [
        model,
        rotation,
        rotation.component(FEATURES - 1),
        rotcore.explain(rotation, "mood"),
        rotcore.explain(rotation, lists),
        rotcore.place(rotation, lists, FEATURES - 1),
        rotcore.compare(model, chords(2), method="centres"),
        rotcore.erase(model, "mood"),
    ]
    for result in results:
        page = result._repr_html_()
        assert not FOREIGN.findall(text_of(page))
        assert "<b>1</b>" not in page


SCREENS = {
    "component": {"k": FEATURES - 1, "stability": "on"},
    "components": {"q": "key47"},
    "overview": {},
    "rotation": {},
    "word": {"word": "key47"},
    "explain": {"by": "mood"},
    "explain-lists": {"lists": LISTS},
    "place": {"x": FEATURES - 1, "y": 0, "list": "key47"},
    "erase": {},
}


def check(app, downloads):
    """See that a screen speaks only of chords, and that each of its downloads can be made."""
    app.session_state["export"] = True
    assert not app.run().exception
    assert not app.error
    assert "chord" in text(app)
    assert not FOREIGN.findall(text(app).replace(ON_TRAINING, ""))
    assert all(make() for make in downloads.values())
    return app


@pytest.mark.parametrize("name", SCREENS)
def test_every_screen_and_each_of_its_exports(store, downloads, name):
    model = serving.stored(store, chords(), "Chords")
    app = screen(name.partition("-")[0], model=model, method="centres", **SCREENS[name])
    check(app, downloads)
    assert downloads or name in ("word", "erase")


def test_comparing_and_erasing_in_the_app(store, downloads):
    first, second = (serving.stored(store, chords(seed), f"Seed {seed}") for seed in (1, 2))
    compared = check(screen("compare", a=first, b=second, method="centres"), downloads)
    assert f"They share {FEATURES} components" in text(compared)
    explained = screen("explain", model=first, method="centres", by="mood")
    check(follow(explained, "Erase its trace from the vectors"), downloads)
    picked = screen("erase", model=first, method="centres", pick="3")
    check(follow(picked, "Erase 1 component"), downloads)


def test_a_stored_rotation_is_restored_by_its_own_method(store, monkeypatch):
    model = serving.stored(store, chords(), "Chords")
    before = markup(screen("overview", model=model, method="centres"))
    store.cache.memory.release()
    monkeypatch.setattr(extension.Centres, "fit", None)
    assert markup(screen("overview", model=model, method="centres")) == before


def test_the_table_of_poles_has_one_pole_for_each_component(rotation):
    content = exported("csv", Report(About("c", "Chords"), rotation, 5, 0.6))
    rows = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
    assert {row["pole"] for row in rows} == {"positive"}
    assert len(rows) == 5 * FEATURES
    assert all(row["title"].startswith(f"In {row['chord'].split()[0]}:") for row in rows)


@pytest.mark.parametrize(
    ("base", "needed"),
    [(Coder, "noisy_poles"), (Coder, "directions"), (Method, "fit"), (LinearMethod, "roughly")],
)
def test_what_has_no_safe_default_cannot_be_left_out(base, needed):
    assert needed in base.__abstractmethods__

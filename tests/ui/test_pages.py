import html
import re
from pathlib import Path

import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

import rotcore
from rotcore import launch
from rotcore.formats import File
from rotcore.library import Library, counts, rotations, uploads
from rotcore.progress import silent
from rotcore.ui.app import SCREENS
from tests import made

ROOT = Path(__file__).parents[2]
MODEL = made.random_model(40, 5, names=made.AWKWARD)


@pytest.fixture(autouse=True)
def library(monkeypatch):
    st.cache_resource.clear()
    monkeypatch.setattr(launch, "own_library", Library(shared=False))
    return launch.own_library


def add(library, model):
    file = File.of("m", made.text(model.words, model.vectors).encode())
    return uploads.add_model(library, [file], uploads.OWNER, None)


@pytest.fixture
def small(library):
    return add(library, MODEL)


def screen(name, **link):
    def script(name):
        import importlib

        from rotcore import RotcoreError
        from rotcore.ui import markup

        try:
            importlib.import_module(f"pages.{name}").render()
        except RotcoreError as error:
            markup.error(error)

    app = AppTest.from_function(script, args=(name,), default_timeout=60)
    app.query_params.update(
        {key: value if isinstance(value, list) else str(value) for key, value in link.items()}
    )
    app.run()
    assert not app.exception
    return app


def markup(app):
    return "".join(element.proto.body for element in app.get("html"))


def words(app):
    return [html.unescape(word) for word in re.findall("<bdi>(.*?)</bdi>", markup(app))]


def address(app):
    return {
        name: value[0] if isinstance(value, list) else value
        for name, value in app.query_params.items()
    }


@pytest.mark.parametrize("script", ["app.py", "pages/component.py"])
def test_any_entry_starts_the_app_with_a_sample(script):
    app = AppTest.from_file(str(ROOT / script), default_timeout=60).run()
    assert not app.exception
    assert "того" in words(app)


@pytest.mark.parametrize("name", SCREENS)
@pytest.mark.parametrize("method", ["source", "svd", "varimax", "ica"])
def test_every_screen_and_method(small, name, method):
    app = screen(name, model=small, a=small, b=small, method=method, dims=4, top=40, vocabulary=60)
    assert not app.error
    assert "<script>alert" not in markup(app)
    assert name == "rotation" or len(words(app)) > 10


@pytest.mark.parametrize("name", ["choose", "rotation", "components", "component", "word"])
def test_a_one_word_model(library, name):
    assert not screen(name, model=add(library, made.random_model(1, 3))).error


def test_defaults_are_written_into_the_address():
    expected = {
        "model": "navec-news-10k",
        "words": "10000",
        "method": "svd",
        "dims": "all",
        "k": "7",
        "top": "15",
        "threshold": "0.6",
    }
    app = screen("component", k=7)
    assert address(app) == expected
    assert {"journal", "матчах"} <= set(words(app))


@pytest.mark.parametrize(
    "link",
    [
        {"k": "x"},
        {"k": 5},
        {"k": -1},
        {"top": 0},
        {"threshold": "nan"},
        {"method": "pca"},
        {"words": "1e3"},
        {"dims": 9},
        {"treshold": 0.3},
        {"model": "/etc/passwd"},
    ],
)
def test_a_bad_value_is_named_and_kept(small, link):
    [(name, value)] = link.items()
    app = screen("component", **{"model": small} | link)
    assert name in app.error[0].value
    assert str(value) in app.error[0].value
    assert address(app)[name] == str(value)


def test_browsing_never_rotates_again(small, monkeypatch):
    app = screen("component", model=small, title="mine")
    monkeypatch.setattr(rotations, "rotate", None)
    app.number_input("setting-top").set_value(3).run()
    assert address(app)["title"] == "mine"
    app.number_input("setting-threshold").set_value(0.2).run()
    app.number_input("setting-k").set_value(2).run()
    assert not app.exception
    assert "title" not in address(app)
    assert set(rotcore.rotate(MODEL).component(2, 3).positive.words) <= set(words(app))


def test_a_link_finds_its_component_by_its_words(small):
    top = rotcore.rotate(MODEL).component(3).positive.words[:5]
    assert (
        "on component 3 here, not 1"
        in screen("component", model=small, k=1, anchor=top).info[0].value
    )
    lost = screen("component", model=small, k=1, anchor=["no", "such"], title="theirs")
    assert "top no component here" in lost.info[0].value
    assert "theirs" not in markup(lost)


def shown(app):
    return [int(k) for k in re.findall(r'class="row"[^>]*>(\d+)<', markup(app))]


def test_the_table_sorts_searches_and_filters(russian_svd):
    app = screen("components", sort="coherence")
    assert shown(app) == sorted(range(300), key=lambda k: -russian_svd.coherence[k])
    assert 7 in shown(app.text_input("setting-q").set_value("JOURNAL").run())
    assert len(shown(app)) < 30
    latin = [
        k
        for k in range(300)
        if any(
            label.name == "Latin script"
            for pole in russian_svd.component(k).poles
            for label in pole.labels
        )
    ]
    assert shown(screen("components", label="Latin script")) == latin


def test_stability_on_request(small):
    expected = f"{rotcore.rotate(MODEL).stability[1]:.3f}"
    assert expected in markup(screen("component", model=small, k=1, stability="on"))
    assert 'data-name="stability"' in markup(screen("components", model=small, sort="stability"))


def test_words():
    app = screen(
        "word", model="spacy-en-10k", word="KING", other="qeen", list="red, green blue, zzzz"
    )
    assert [each.value.strip("` ")[:15] for each in app.info] == [
        "“qeen” is not a",
        "Not found: zzzz",
    ]
    assert {"queen", "prince"} <= set(words(app))


@pytest.mark.parametrize("shared", [False, True])
def test_notes_are_stored_only_on_ones_own_machine(monkeypatch, shared):
    if shared:
        monkeypatch.setattr(launch, "own_library", None)
    app = screen("component", words=50, k=2)
    app.text_input[0].set_value("my name").run()
    assert "title=my+name" in markup(app)
    assert ("Download them before you leave" in markup(app)) == shared
    assert ("my name" in markup(screen("components", words=50))) != shared


def test_a_large_download_waits_for_a_click(publisher):
    publisher.files["/model"] = made.binary(MODEL.words, MODEL.vectors)
    app = screen("component", model="published", words=1_000_000)
    assert "391 MB" in app.info[0].value
    assert publisher.requests == []
    assert "**x**" in words(app.button[0].click().run()) + words(
        screen("components", model="published")
    )


def test_a_link_to_a_catalogue_model_fetches_it(publisher):
    publisher.files["/model"] = made.binary(MODEL.words, MODEL.vectors)
    assert "**x**" in words(screen("components", model="published"))
    app = screen("choose")
    app.button("delete-published").click().run()
    assert launch.own_library.store.downloads() == {}


@pytest.mark.parametrize("name", ["component", "compare", "coclusters", "word"])
def test_the_python_shown_runs(name):
    app = screen(
        name, model="rows:wordnet-bigrams:80:10", words=70, vocabulary=80, method="varimax", k=3
    )
    app.session_state["export"] = True
    variables = {}
    exec(app.run().code[0].value, variables)
    if name == "component":
        assert set(variables["component"].positive.words) <= set(words(app))
    assert {"rotation", "pair", "result"} & variables.keys()


def test_a_small_table(library):
    table = File.of("t.csv", b",x,y,z\na,1.5,0,2\nb,0,3,1\nc,2,0,2\nd,0,4,0\n")
    app = screen(
        "coclusters", data=counts.add(library, "table", table, uploads.OWNER, 1000, None, silent)
    )
    assert (address(app)["rows"], address(app)["columns"], list(app.error)) == ("2", "2", [])

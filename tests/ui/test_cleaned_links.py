"""On a shared server, a link to a cleaned upload opens the cleaned model and nothing else."""

import io

import pyarrow.parquet as pq
import pytest
from streamlit.util import calc_hash

import rotcore
from rotcore import launch, sources
from rotcore.sources.erased import Recipe
from rotcore.store import Store
from rotcore.store.modes import SHARED
from rotcore.ui import exports
from rotcore.ui.app import SCREENS
from tests import made
from tests.screens import address, follow, markup, screen, send, text

SENDER = "5" * 32
TABLE = made.tickets_table(rows=120) | {"gender": ["g-one", "g-two", "g-two"] * 40}
TABLE["unkept"] = [[1, 2]] * 120  # no column of the model
LISTS = {"a": ["charged twice", "a typed secret"], "b": ["forgot password"]}


@pytest.fixture
def shared(home, monkeypatch):
    monkeypatch.setattr(launch, "current", launch.Launched(Store(SHARED)))
    return launch.current.store


@pytest.fixture
def upload(shared):
    return send(shared, made.parquet(TABLE), "tickets.parquet", owner=SENDER)


@pytest.fixture
def full_id(upload):
    once = Recipe(column="gender", kind="categories").applied_to(upload)
    return Recipe.of_lists(None, LISTS).applied_to(once)


@pytest.fixture
def downloads(monkeypatch):
    """By title, what each download button on the last screen would give."""
    found = {}
    monkeypatch.setattr(exports, "download", lambda title, make, *_: found.update({title: make}))
    return found


def with_its_menu(app):
    app.session_state["export"] = True
    return app.run()


def everything_on(app):
    elements = (each for each in app.main if hasattr(each, "proto"))
    return markup(app) + str(app.query_params) + "".join(str(each.proto) for each in elements)


def test_a_link_that_was_sent_still_opens_and_becomes_a_sealed_one(full_id, upload):
    app = screen("erase", model=full_id)
    assert address(app)["model"].startswith("cleaned:")
    assert "a typed secret" in text(app.run())
    assert "Back to the original" in text(app)
    assert address(screen("erase", model=full_id))["model"] == address(app)["model"]


@pytest.mark.parametrize("name", [name for name in SCREENS if name != "coclusters"])
def test_no_screen_gives_away_the_upload_the_lists_or_the_column(shared, full_id, upload, name):
    sealed = sources.by_id(shared, full_id, SENDER).pinned().about.name
    app = with_its_menu(screen(name, model=sealed, a=sealed, b=sealed, method="svd", dims=4))
    assert not (app.exception or app.error)
    for secret in (
        upload[:8],
        *full_id.split(":")[1::2],
        "typed secret",
        "g-one",
        "tickets.parquet",
    ):
        assert secret not in everything_on(app)


def test_what_a_stranger_downloads_is_cleaned_too(shared, full_id, downloads, save):
    sealed = sources.by_id(shared, full_id, SENDER).pinned().about.name
    assert not with_its_menu(screen("erase", model=sealed)).checkbox
    content = downloads["Cleaned vectors, Parquet"]()
    assert pq.read_table(io.BytesIO(content)).column_names == list(TABLE)[:5]
    expected = rotcore.erase(
        rotcore.erase(rotcore.load(save(made.parquet(TABLE))), "gender"), LISTS
    )
    assert rotcore.load(save(content)).vectors == pytest.approx(expected.vectors)
    with_its_menu(screen("components", model=sealed))
    assert b"g-one" not in downloads["Rows with coordinates, CSV"]()


def test_the_sender_keeps_the_way_back_and_their_notes(shared, full_id):
    whole = sources.by_id(shared, full_id, SENDER)
    sealed = whole.pinned().about.name
    theirs, strangers = (sources.by_id(shared, sealed, each) for each in (SENDER, "6" * 32))
    assert (theirs.shows_parent, strangers.shows_parent) == (True, False)
    assert theirs.annotations_key == strangers.annotations_key == whole.annotations_key
    further = sources.by_id(shared, Recipe(column="rating").applied_to(sealed), "6" * 32).pinned()
    assert (further.about.name[:8], further.shows_parent) == ("cleaned:", False)


@pytest.mark.parametrize("is_shared", [True, False])
def test_the_senders_own_downloads_leave_the_erased_column_out(request, downloads, is_shared):
    store = request.getfixturevalue("shared" if is_shared else "store")
    app = screen("choose")
    owner = store.mode.visitor or app.session_state["browser"].visitor
    upload = send(store, made.parquet(TABLE), owner=owner)
    for name in ("erase", "components"):
        app._page_hash = calc_hash(name)
        app.query_params = {"model": Recipe(column="gender").applied_to(upload), "dims": "4"}
        with_its_menu(app)
        assert len(app.checkbox) == (name == "erase")
    for title in ("Drop-in model, Parquet", "Rows with coordinates, Parquet"):
        headings = pq.read_table(io.BytesIO(downloads[title]())).column_names
        assert ("rating" in headings, "gender" in headings) == (True, False)


def test_a_seal_goes_with_its_upload(shared, full_id, upload, home):
    sealed = sources.by_id(shared, full_id, SENDER).pinned().about.name
    shared.uploads.withdraw(upload, SENDER)
    app = screen("erase", model=sealed)
    assert "not stored here any more" in app.error[0].value
    assert not list(home.rglob("cleaned-*"))


def test_on_ones_own_machine_the_app_gives_a_drop_in(store, downloads):
    model = Recipe(column="gender").applied_to(send(store, made.parquet(TABLE)))
    app = with_its_menu(screen("erase", model=model))
    assert address(app)["model"] == model
    for is_kept in (False, True):
        app.checkbox[0].set_value(is_kept)
        with_its_menu(app)
        saved = pq.read_table(io.BytesIO(downloads["Drop-in model, Parquet"]()))
        assert saved.column_names == [name for name in TABLE if is_kept or name != "gender"]


def test_after_clean_all_the_check_finds_the_rarer_words(store):
    model = made.random_model(300, 8)
    recipe = Recipe.of_lists(50, {"x": model.words[:5], "y": model.words[5:10]})
    name = recipe.applied_to(send(store, made.text(model.words, model.vectors)))
    asked = {"lists": "a: w20\nb: w21", "list": "w30, w299"}
    app = screen("erase", model=name, words=50, **asked)
    assert "w299" in app.info[-1].value
    app = follow(app, "Clean all 300 words")
    assert "w299" in text(app)
    assert not any("w299" in each.value for each in app.info)


@pytest.mark.parametrize(
    ("name", "link"),
    [
        ("components", {"q": "nothing is about this"}),
        ("place", {"list": "nosuchword"}),
        ("explain", {"lists": "a: nosuchword\nb: w1"}),
    ],
)
def test_a_menu_with_nothing_to_export_says_so(store, downloads, name, link):
    model = made.random_model(40, 4)
    app = screen(name, model=send(store, made.text(model.words, model.vectors)), dims=4, **link)
    assert exports.NOTHING_YET in text(with_its_menu(app))
    assert not downloads


def test_menus_offer_excel_first_and_only_what_their_screen_shows(store, downloads):
    model = made.random_model(40, 4)
    name = send(store, made.text(model.words, model.vectors))
    app = with_its_menu(screen("rotation", model=name))
    assert exports.NOTHING_YET not in text(app)
    assert "=1+2" in text(app)
    assert list(downloads)[:2] == ["The plots' numbers, Excel", "The plots' numbers, CSV"]
    assert not any("Picture" in title for title in downloads)
    rows = downloads["The plots' numbers, CSV"]().decode().splitlines()[1:]
    values = [float(row.rsplit(",", 5)[1]) for row in rows]
    assert values == pytest.approx(rotcore.rotate(model).singular_values, rel=1e-5)

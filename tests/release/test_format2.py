"""What the second release stored and linked to still opens, and shows the same words and texts.

Notes on a shared server are in the visitor's browser: tests/browser/test_release.py opens those.
"""

import html
import re
import shutil
from urllib.parse import parse_qs, urlsplit

import pytest

from rotcore import launch
from rotcore.store import Store
from rotcore.store.modes import OWN, SHARED
from tests.release import frozen
from tests.screens import markup, screen, text

FROZEN = frozen.links(2)
MODES = {"own": OWN, "shared": SHARED}


@pytest.fixture
def start(home, monkeypatch, publisher):
    """Starts the app on the frozen store. It has its encoder, so nothing may be downloaded."""

    def started(mode, has_cache=True):
        frozen.unpack(2, home)
        if not has_cache:
            shutil.rmtree(home / mode / "cache")
        monkeypatch.setattr(launch, "current", launch.Launched(Store(MODES[mode])))

    yield started
    assert publisher.requests == []


def opened(link, name=None):
    parts = urlsplit(link)
    app = screen(name or parts.path, **parse_qs(parts.query))
    assert [each.value for each in app.error] == [], link
    return app


def pieces(app):
    """Return each run of text on the screen, whatever the elements that hold them."""
    return [
        html.unescape(each) for each in re.split("<[^>]*>", re.sub("</?mark>", "", markup(app)))
    ]


@pytest.mark.parametrize("has_cache", [True, False])
@pytest.mark.parametrize("mode", MODES)
def test_every_link_shows_the_same_rows_in_the_same_order(start, mode, has_cache):
    start(mode, has_cache)
    for name, view in (FROZEN["links"] | (FROZEN["served"] if mode == "own" else {})).items():
        app = opened(view["link"])
        shown = iter(pieces(app))
        assert [row for row in view["shows"] if row not in shown] == [], name
        assert "earlier rotcore" not in text(app), name
        # The app says so when a link's top rows are on another component, or on none.
        assert not [each.value for each in app.info if "link's" in each.value], name


def test_the_models_keep_their_titles_and_columns(start):
    start("own")
    titles = {"tickets.csv", "first.csv", "second.vec", "served words", "served texts"}
    assert titles <= set(pieces(screen("choose")))
    twice = text(opened(FROZEN["links"]["erased twice"]["link"], "erase"))
    assert "tickets.csv without category and Varimax component 1" in twice
    for view in (FROZEN["links"]["encoded texts"], FROZEN["served"]["served texts"]):
        assert "of its variance is explained" in text(
            opened(f"{view['link']}&by=rating", "explain")
        )


@pytest.mark.parametrize("mode", MODES)
def test_the_stored_encoder_reads_a_new_text(start, mode):
    start(mode)
    view = FROZEN["links"]["one text"]
    app, stored = opened(view["link"]), view["shows"][-1]
    [box] = [each for each in app.text_input if each.label == "A new text"]
    box.set_value(stored.upper()).run()
    assert f"1.00{stored}" in text(app)  # its cosine
    assert "estimate" not in text(app)


@pytest.mark.parametrize("has_cache", [True, False])
def test_notes_are_on_their_components(start, has_cache):
    start("own", has_cache)
    for note in FROZEN["notes"]:
        assert note["name"] in pieces(opened(note["link"]))
        table = text(opened(note["link"], "components"))
        assert [each for each in FROZEN["notes"] if each["text"] in table] == [note]

"""What the first release stored and linked to still opens, and shows the same words."""

import shutil

import numpy as np
import pytest

import rotcore
from rotcore import sources
from rotcore.sources.counts import CountsSource
from rotcore.store import Store
from rotcore.store.modes import OWN, OWNER, SHARED
from tests.release import frozen
from tests.screens import pole_words, screen, text, words

FROZEN = frozen.links(1)
IDS = FROZEN["ids"]


@pytest.fixture(autouse=True)
def unpacked(home):
    frozen.unpack(1, home)


def model(name, store=None):
    return sources.by_id(store or Store(OWN), IDS[name], OWNER).open(10_000).run()


@pytest.mark.parametrize("has_cache", [True, False])
def test_every_link_shows_the_same_words(store, home, has_cache):
    if not has_cache:
        shutil.rmtree(home / "own/cache")
    for view in FROZEN["links"][:: 1 if has_cache else 3]:
        app = screen(view["screen"], **view["link"])
        assert not app.error
        assert "earlier rotcore" not in text(app)
        if view["screen"] == "coclusters":  # which now shows more of a class
            shown = iter(words(app))
            assert all(word in shown for word in view["words"])
        elif view["screen"] == "compare":  # which now shows the leading poles first
            assert sorted(pole_words(app)) == sorted(view["words"])
        else:
            assert pole_words(app) == view["words"]


def test_every_upload_is_listed_for_its_sender_alone():
    assert set(Store(OWN).uploads.of(OWNER)) == set(IDS.values())
    claims = Store(SHARED).uploads.of(FROZEN["visitor"])
    assert claims[IDS["two files"]].title == "emb.npy + labels.txt"
    assert len(claims) == 9
    assert Store(SHARED).uploads.of("6" * 32) == {}
    assert model("named encoding", Store(SHARED)).words == model("named encoding").words


@pytest.mark.parametrize("model_id", FROZEN["notes"])
def test_notes_are_kept(store, model_id):
    note = FROZEN["notes"][model_id]
    assert f"{note['name']} {note['text']}" in text(
        screen("components", model=model_id, method="ica")
    )
    if model_id != IDS["misread column"]:
        link = {"model": model_id, "method": "ica", "k": note["k"]}
        assert note["name"] in words(screen("component", **link, dims="all"))


def test_what_was_misread_opens_rightly_and_says_that_it_may_differ(store, home):
    assert np.array_equal(model("misread column").vectors, model("CSV").vectors)
    assert model("misread index").words == model("two files").words
    assert np.array_equal(model("misread index").vectors, model("two files").vectors)
    counts = CountsSource.named(store, IDS["misread counts"], 1000, OWNER).open().run()
    assert (counts.rows[:2], counts.columns[0]) == (["0", "1"], "acid")
    assert "may differ from what you saw then" in counts.notes[0]
    shutil.rmtree(home / "own/cache")
    assert "may differ from what you saw then" in text(screen("word", model=IDS["misread column"]))
    assert "may differ from what you saw then" in model("misread index").notes[0]


def test_with_no_cache_a_change_is_only_said_to_be_possible(home):
    shutil.rmtree(home / "own/cache")
    assert "may differ from what you saw then" in model("misread column").notes[0]
    assert "earlier" not in " ".join(model("CSV").notes)


@pytest.mark.parametrize("settings", FROZEN["tops"])
def test_ica_and_varimax_give_the_same_components(settings, request):
    name, method = settings.split()
    language = {"navec-news-10k": "russian", "spacy-en-10k": "english"}[name]
    if method == "ica":  # other tests have fitted these already
        rotation = request.getfixturevalue(f"{language}_ica")
    else:
        rotation = rotcore.rotate(request.getfixturevalue(language), method)
    tops = [set(rotation.component(k, 3).positive.words) for k in range(100)]
    same = [
        top == set(then.split()) for top, then in zip(tops, FROZEN["tops"][settings], strict=True)
    ]
    assert sum(same) >= 95  # another processor may order near-equal ones differently

"""Each result is computed once, and a new version of one discards only what depends on it."""

from collections import Counter

import pytest

import rotcore
from rotcore.components import rotation as rotations
from rotcore.components.rotation import NOISE, OVERVIEW, ROTATION
from rotcore.methods.linear import LinearCoder
from rotcore.methods.varimax import Varimax
from rotcore.present.files import EXPORTS
from rotcore.present.report import Report
from rotcore.sources.source import About
from tests import made
from tests.screens import add, exported, screen

MODEL = made.random_model(300, 6)


@pytest.fixture
def calls(monkeypatch):
    counts = Counter()

    def count(name, owner, attribute):
        work = getattr(owner, attribute)
        monkeypatch.setattr(owner, attribute, lambda *given: counts.update([name]) or work(*given))

    count("fit", Varimax, "rotate")
    count("noise", LinearCoder, "noisy_poles")
    count("names", rotations, "survey")
    return counts


def test_python_and_the_exports_share_each_result(calls):
    rotation = rotcore.rotate(MODEL, "varimax")
    assert len(rotation.descriptions) == len(rotation.is_noise) == 6
    rotation.find("w1"), rotation.component(0).title, rotation._repr_html_()
    for kind in EXPORTS:
        exported(kind, Report(About("m", "m"), rotation, 5, 0.6))
    assert calls == {"fit": 1, "noise": 1, "names": 1}


@pytest.mark.parametrize(
    ("changed", "again"),
    [(OVERVIEW, ["names"]), (NOISE, ["noise", "names"]), (ROTATION, ["fit", "noise", "names"])],
)
def test_a_new_version_is_computed_again_with_what_follows_it(
    store, calls, monkeypatch, changed, again
):
    link = {"model": add(store, MODEL), "method": "varimax"}
    for name in ("overview", "component", "components", "word"):
        screen(name, **link)
        store.cache.memory.release()
    assert calls == {"fit": 1, "noise": 1, "names": 1}
    calls.clear()
    monkeypatch.setitem(vars(changed), "version", changed.version + 1)
    screen("overview", **link)
    assert calls == Counter(again)

import json
import subprocess
import sys
from dataclasses import asdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

import rotcore
from rotcore.components.annotations import Annotation, Edit, edited
from rotcore.store import Store
from rotcore.store.modes import OWN
from rotcore.ui.browser import Browser

KEY = "a" * 32


def edit(text, *replaced):
    return Edit(
        KEY, Annotation("svd", 0, ["a"], "", text), [each.annotation.id for each in replaced]
    )


def texts(store=None):
    return [each.text for each in (store or Store(OWN)).annotations.read(KEY)[0]]


def test_processes_that_save_at_once_lose_nothing():
    program = f"""
import sys
from rotcore.components.annotations import Annotation, Edit
from rotcore.store import Store, modes
for k in range(40):
    note = Annotation("svd", k, ["a"], "", sys.argv[1] + str(k))
    Store(modes.OWN).annotations.apply({KEY!r}, [Edit({KEY!r}, note)])
"""
    writers = [subprocess.Popen([sys.executable, "-c", program, name]) for name in "xy"]
    assert [writer.wait(timeout=120) for writer in writers] == [0, 0]
    assert sorted(texts()) == sorted(f"{name}{k}" for name in "xy" for k in range(40))


@given(st.data())
def test_edits_give_one_result_in_any_order_and_however_often(data):
    edits = []
    for index in range(6):
        replaced = data.draw(st.lists(st.sampled_from(edits), max_size=2)) if edits else []
        edits.append(edit(f"text {index}", *replaced))
    gone = {old for each in edits for old in each.replaces}
    expected = {each.annotation.text for each in edits if each.annotation.id not in gone}
    assert {each.text for each in edited([], data.draw(st.permutations(edits * 2)))} == expected


def test_an_edit_that_comes_late_does_not_bring_back_an_old_text():
    store, first = Store(OWN), edit("tpyo")
    for each in (first, edit("typo", first), first):
        store.annotations.apply(KEY, [each])
    assert texts() == ["typo"]


def test_an_edit_leaves_the_order_as_it_was():
    store, first, second = Store(OWN), edit("first"), edit("second")
    longer, in_another_tab = edit("first, longer", first), edit("first, otherwise", first)
    for each in (first, second, longer, in_another_tab, edit("first, longest", first, longer)):
        store.annotations.apply(KEY, [each])
    assert texts() == ["first, longest", "second", "first, otherwise"]


def test_a_damaged_note_costs_only_itself_and_is_kept(home):
    Store(OWN).annotations.apply(KEY, [edit("one"), edit("two")])
    path = home / f"own/notes/{KEY}.json"
    path.write_text(path.read_text().replace('"words"', '"wrods"', 1))
    assert "1 damaged note" in Store(OWN).annotations.read(KEY)[1]
    Store(OWN).annotations.apply(KEY, [edit("three")])
    assert texts() == ["two", "three"]
    assert '"one"' in path.read_text()


@pytest.mark.parametrize("content", ["{}", "[]", "", '{"format": 1, "nootes": ["mine"]}'])
def test_a_damaged_file_is_set_aside(save, home, content):
    save(content, f"home/own/notes/{KEY}.json")
    assert "damaged" in Store(OWN).annotations.read(KEY)[1]
    Store(OWN).annotations.apply(KEY, [edit("new")])
    assert texts() == ["new"]
    assert [path.read_text() for path in home.glob("own/notes/*.damaged-*")] == [content]


def test_a_newer_file_is_left_alone(save):
    path = save('{"format": 99}', f"home/own/notes/{KEY}.json")
    assert "Upgrade" in Store(OWN).annotations.read(KEY)[1]
    with pytest.raises(rotcore.RotcoreError, match="newer"):
        Store(OWN).annotations.apply(KEY, [edit("new")])
    assert json.loads(path.read_text()) == {"format": 99}


def test_a_damaged_edit_from_a_browser_costs_only_itself(home):
    good = asdict(edit("good"))
    bad = [
        {},
        7,
        good | {"model": "../x"},
        good | {"annotation": {"k": "x"}},
        good | {"replaces": 1},
    ]
    browser = Browser(Store(OWN))
    browser.hear({"stamp": "1", "edits": [*bad, good]})
    assert (texts(), browser.saved) == (["good"], [good["annotation"]["id"]])
    assert [path.name for path in home.rglob("*.json")] == [f"{KEY}.json"]

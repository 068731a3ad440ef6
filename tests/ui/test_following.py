"""Components are followed by their top words when the rotation changes."""

import pytest

import rotcore
from tests import made
from tests.screens import add, address, screen

pytestmark = pytest.mark.usefixtures("store")
TOPICS = [[f"{letter}{i}" for i in range(30)] for letter in "abc"]
MODEL = made.planted_topics([" ".join(each) for each in TOPICS])


def numbers(method, model=MODEL):
    """Return the component of each planted topic."""
    rotation = rotcore.rotate(model, method)
    return [int(abs(rotation.coordinates[model.index[each[0]]]).argmax()) for each in TOPICS]


def told(app):
    return " ".join(each.value for each in app.info)


def switched(name, store, method, **link):
    app = screen(name, model=add(store, MODEL), method="ica", dims="all", **link)
    app.button_group("setting-method").set_value(method).run()
    assert not app.exception
    assert "was" not in address(app)
    return app


def test_axes_and_picks_keep_their_topics(store):
    (a, b, c), (new_a, new_b, new_c) = numbers("ica"), numbers("varimax")
    assert (a, b) != (new_a, new_b)
    app = switched("place", store, "varimax", x=a, y=b, list="a0, b0")
    assert (address(app)["x"], address(app)["y"]) == (str(new_a), str(new_b))
    assert " here." in told(app)
    app = switched("components", store, "varimax", pick=f"{c},{a}")
    assert address(app)["pick"] == f"{new_c},{new_a}"


def test_an_axis_that_cannot_be_found_again_is_named(store):
    model = made.random_model(2000, 40)
    app = screen("place", model=add(store, model), method="svd", dims="all", x=1, y=30, list="w1")
    app.selectbox("setting-dims").set_value("10").run()
    assert (address(app)["x"], "y" in address(app)) == ("1", False)
    assert "top words of SVD component 30 (w" in told(app)
    assert "The axis up is left out" in told(app)


def test_numbers_from_another_tab_are_not_taken_for_this_rotations(store):
    app = screen("components", model=add(store, MODEL), dims=4, pick="99", was="ica,500,all")
    assert "pick" not in address(app)
    assert "Component 99 was chosen in another tab" in told(app)


def test_the_open_component_and_those_to_erase_keep_their_topics(store):
    old, new = next(
        pair for pair in zip(numbers("ica"), numbers("varimax"), strict=True) if pair[1]
    )
    assert address(switched("component", store, "varimax", k=old))["k"] == str(new)
    assert address(switched("erase", store, "varimax", pick=old))["pick"] == str(new)

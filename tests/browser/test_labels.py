"""The labels of placed words, as a browser really sets them."""

from itertools import combinations

import numpy as np
import pytest

import rotcore
from rotcore.present.figures.canvas import INK
from rotcore.present.figures.placed import svg
from rotcore.present.html.placed import figure
from tests import made
from tests.browser.acts import expect
from tools.browser import DESKTOP, PHONE

SCRIPTS = {
    "Latin": "nurse engineer homemade unbound Œuvre æther NASA GOOD 2000 100% a+b=c #### lift",
    "Cyrillic": "мама дым фуфайка защищающий юмор мыши Москва ДОМ МЫ ФСБ Людмила љубав њива",
    "wide": "WWWWWW mmmmmm MMMM @@@@ ЖЮЩШЖЮ щшщшжю 東京都庁 한국어 😀😀😀 ———— ‰‰‰ №№№ ﷼﷼ سششسص",
}
BOXES = """(labels) => labels.map((label) => {
    const { left, right, top, bottom } = label.getBoundingClientRect();
    return { text: label.textContent, left, right, top, bottom };
})"""
TOUCH = 0.5
"""Pixels by which two boxes may meet, since a glyph's box is wider than its ink."""


def placements():
    """Yield each script's words in rows, piled on one point, and scattered with a dense middle."""
    for text in SCRIPTS.values():
        words = [word * times for times in (1, 2, 9) for word in text.split()]
        rotation = rotcore.rotate(made.random_model(60, 4, names=words))
        yield rotcore.place(rotation, words, 1)
        for scatter in (0, 1):
            placed = rotcore.place(rotation, words, 1, 2)
            for seed, axis in enumerate(placed.axes):
                spread = np.random.default_rng(seed).standard_normal(len(words) - 1) ** 3
                axis.values[1:] = scatter * spread
            yield placed


def faults(whole, labels, count):
    [frame], boxes = whole.evaluate_all(BOXES), labels.evaluate_all(BOXES)
    assert len(boxes) == count
    outside = [
        box["text"]
        for box in boxes
        if box["left"] < frame["left"] - TOUCH or box["right"] > frame["right"] + TOUCH
    ]
    overlapping = [
        (a["text"], b["text"])
        for a, b in combinations(boxes, 2)
        if all(
            min(a[end], b[end]) - max(a[start], b[start]) > TOUCH
            for start, end in (("left", "right"), ("top", "bottom"))
        )
    ]
    return outside + overlapping


@pytest.fixture(scope="module")
def placed():
    return list(placements())


def test_on_screen_no_label_overlaps_another_or_leaves_the_figure(visit, own, placed):
    page, found = visit(f"{own}/place?model=wordnet-seed-1&words=500&method=svd&dims=10"), []
    figures = [figure(each, lambda label: "word") for each in placed]
    for viewport, shown in ((DESKTOP, ".placed .wide"), (PHONE, ".placed .narrow")):
        page.set_viewport_size(viewport)
        expect(page.locator(shown)).to_be_visible()
        for each, drawn in zip(placed, figures, strict=True):
            page.locator(".placed").evaluate("(old, drawn) => { old.outerHTML = drawn }", drawn)
            found += faults(page.locator(shown), page.locator(f"{shown} a"), len(each.labels))
    assert found == []


def test_in_a_picture_no_label_overlaps_another_or_leaves_the_figure(visit, placed):
    page, found = visit("about:blank", wait=False), []
    for each in placed:
        page.set_content(svg(each).decode())
        found += faults(
            page.locator("svg"),
            page.locator(f'text[fill="{INK}"][font-size="14"]'),
            len(each.labels),
        )
    assert found == []

"""The labels of placed words, as a browser really sets them."""

from itertools import combinations, product

import numpy as np
import pytest

import rotcore
from rotcore.present.figures import printing, screen_points
from rotcore.present.figures.kinds import Picture
from rotcore.present.figures.placed import points
from tests import made
from tests.browser.acts import TEXT, click_label, expect
from tools.browser import PHONE, query, settle, upload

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
    return list(map(points, placements()))


def test_on_screen_no_label_overlaps_another_or_leaves_the_figure(visit, own, placed):
    page, found = visit(f"{own}/place?model=wordnet-seed-1&words=500&method=svd&dims=10"), []
    page.evaluate("document.body.append(Object.assign(document.createElement('div'), {id: 'p'}))")
    for each, width in product(placed, (screen_points.NARROW, screen_points.WIDE)):
        figure = screen_points.drawn(each, width, ["word"] * len(each.labels))
        figure.update_layout(width=width, meta=None, template="none", font_family="DejaVu Sans")
        page.evaluate("json => { Plotly.newPlot('p', JSON.parse(json)) }", figure.to_json())
        labels = page.locator("#p text:has(a)")
        expect(labels).to_have_count(len(each.labels))
        found += faults(page.locator("#p .main-svg").first, labels, len(each.labels))
    assert found == []


def test_on_a_phone_a_label_opens_its_word(visit, own, save):
    page = visit(own, viewport=PHONE)
    model = upload(page, save(TEXT))
    page.goto(f"{own}/place?model={model}&method=svd&dims=4&x=1&y=2&list=50%25_a%26b,w20")
    settle(page)
    expect(page.locator(".st-key-wide-points")).to_be_hidden()
    assert page.locator(".st-key-narrow-points").bounding_box()["width"] < PHONE["width"]
    page.evaluate("window.isSameSession = true")
    click_label(page, "50%_a&b")
    page.wait_for_function("location.pathname === '/word'")
    assert query(page)["word"] == "50%_a&b"
    assert page.evaluate("window.isSameSession")


def test_in_a_picture_no_label_overlaps_another_or_leaves_the_figure(visit, placed):
    page, found = visit("about:blank", wait=False), []
    for each in placed:
        page.set_content(printing.printed(Picture([each]), "svg").decode())
        # The scales' titles and ends are in the labels' size, and must keep clear of them too.
        labels = page.locator('text[style*="font-size: 8px"]')
        found += faults(page.locator("svg"), labels, len(each.labels) + (6 if each.up else 3))
    assert found == []

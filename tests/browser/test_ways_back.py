"""What a visitor had in front of them outlasts Back, a redraw and a change of settings."""

import pandas as pd
import psutil
import pytest
from playwright.sync_api import TimeoutError as TimedOut

from tests import made
from tests.browser.acts import at_component, click_label, copied_link, expect
from tools.browser import query, settle, upload

SMALL = "model=wordnet-seed-1&words=500"


def test_back_and_forward_return_to_the_place_on_a_long_screen(visit, own):
    page = visit(f"{own}/components?{SMALL}&dims=40")
    main = page.locator('[data-testid="stMain"]')
    row = page.locator("a.row").nth(30)
    row.scroll_into_view_if_needed()
    in_table = main.evaluate("main => main.scrollTop")
    row.click()
    at_component(page, 30)
    settle(page)
    assert main.evaluate("main => main.scrollTop") == 0 < in_table
    main.evaluate("main => main.scrollTo(0, 150)")
    settle(page)
    for move, place in ((page.go_back, in_table), (page.go_forward, 150)):
        move()
        settle(page)
        assert main.evaluate("main => main.scrollTop") == place


def test_the_focus_and_the_mark_of_a_copy_outlast_a_redraw(visit, own):
    page = visit(f"{own}/component?{SMALL}&dims=10")
    for k in (1, 2):
        page.get_by_label("Next").click()
        at_component(page, k)
        expect(page.get_by_label("Next")).to_be_focused()

    # However slow the machine, the mark must not time out before the redraw.
    page.evaluate(
        "() => { const later = setTimeout; "
        "window.setTimeout = (act, ms, ...more) => ms === 1500 ? 0 : later(act, ms, ...more) }"
    )
    page.get_by_text("Copy link").click()
    page.get_by_role("spinbutton", name="Component").fill("5")
    page.keyboard.press("Enter")
    at_component(page, 5)
    mark = "link => getComputedStyle(link, '::after').content"
    assert page.get_by_text("Copy link").evaluate(mark) == '"Copied"'

    page.get_by_role("link", name="Table", exact=True).click()
    pick = page.get_by_label("Pick component 3")
    pick.press("Enter")
    expect(pick).to_have_text("✓")
    expect(pick).to_be_focused()
    page.get_by_role("radio", name="Source").click()
    settle(page)
    assert query(page)["method"] == "source"
    assert "was" not in query(page)
    page.go_back()
    settle(page)
    assert (query(page)["method"], query(page)["pick"]) == ("svd", "3")


def test_a_typed_text_is_looked_up_and_comes_back_but_is_in_no_address(visit, own, save):
    page = visit(own)
    model = upload(page, save(pd.DataFrame(made.tickets_table()).to_parquet(), "tickets.parquet"))
    page.goto(f"{own}/place?model={model}&method=svd&dims=5&list=my+courier+got+lost")
    click_label(page, "my courier got lost")
    box, nearest = page.get_by_label("A new text"), page.locator("ol.texts a").first
    expect(box).to_have_value("my courier got lost")
    expect(page.locator("ol.texts li").first).to_contain_text("delivery")
    box.fill("my secret password")
    box.press("Enter")
    expect(page.locator("ol.texts li").first).to_contain_text("login")
    assert "secret" not in page.evaluate("location.href")
    assert "word=" not in copied_link(page)
    for away in (nearest, page.locator("a.row").first):
        away.click()
        settle(page)
        expect(page.get_by_text("this is an estimate")).to_have_count(0)
        page.go_back()
        expect(box).to_have_value("my secret password")
        expect(page.locator("ol.texts li").first).to_contain_text("login")


def test_settling_waits_for_a_server_that_is_slow_to_start_its_answer(visit, own_server):
    page = visit(f"{own_server.url}/component?{SMALL}&dims=10")
    process = psutil.Process(own_server.pid)
    process.suspend()
    try:
        page.get_by_label("Next").click()
        page.set_default_timeout(700)
        with pytest.raises(TimedOut):
            settle(page)
    finally:
        process.resume()

from tests.browser.acts import expect
from tools.browser import settle


def test_what_was_just_typed_is_what_gets_erased(own, visit):
    page = visit(f"{own}/explain?words=2000&method=svd")
    page.locator("textarea").fill("good: love, happy, nice\nbad: war, hate, death")
    page.get_by_text("Erase this contrast").click()
    expect(page.locator("h1")).to_have_text("spaCy English without good–bad")
    page.get_by_text("Clean all 10,000 words").click()
    expect(page.get_by_text("applied to all 10,000 words")).to_be_visible()
    settle(page)
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_text("Drop-in model, word2vec binary").click()
    assert download.value.path().read_bytes().startswith(b"10000 300\n")

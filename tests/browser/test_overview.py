import struct

from playwright.sync_api import expect

from tests.browser.acts import at_component
from tools.browser import PHONE, query, settle


def test_from_the_first_screen_to_a_picture(visit, own):
    page = visit(own, viewport={"width": 1440, "height": 900})
    first = query(page)
    assert page.locator("nav.top div a").count() <= 6
    page.get_by_text("See all its topics").click()
    page.wait_for_selector(".theme")
    settle(page)
    readable = page.locator(".theme a.entry").evaluate_all(
        """entries => entries.filter(entry => entry.getBoundingClientRect().bottom <= innerHeight
            && parseFloat(getComputedStyle(entry).fontSize) >= 13).length"""
    )
    assert readable >= 100
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="PNG").click()
    png = download.value.path().read_bytes()
    assert png.startswith(b"\x89PNG")
    assert min(struct.unpack(">II", png[16:24])) > 1500
    assert len(png) > 200_000  # a blank one is a tenth of that
    page.keyboard.press("Escape")

    page.locator(".theme").get_by_text("baseball", exact=True).click()
    expect(page.locator("h1")).to_contain_text("baseball: ")
    at_component(page, query(page)["k"])
    noise, real = (page.locator(f".pole.{side}").bounding_box() for side in ("noise", "positive"))
    assert 2 * noise["width"] < real["width"]
    page.set_viewport_size(PHONE)
    assert page.locator(".pole.positive").bounding_box()["width"] > 0.8 * PHONE["width"]
    page.locator(".related").get_by_text("basketball").click()
    expect(page.locator("h1")).to_contain_text("basketball: ")
    settle(page)
    for _ in range(3):
        page.go_back()
        settle(page)
    assert query(page) == first


def test_back_undoes_an_automatic_choice_in_one_press(visit, own):
    page = visit(f"{own}/component?model=wordnet-seed-1&words=600")
    before = query(page)
    page.get_by_role("radio", name="ICA").click()
    page.wait_for_function("() => /dims=\\d/.test(location.search)")
    settle(page)
    page.go_back()
    settle(page)
    assert query(page) == before


class Relay:
    """It stands between a page and its server, and can hold back the server's messages."""

    def __init__(self, page):
        self.page, self.held = page, None
        page.route_web_socket("**/stream", self.connect)

    def connect(self, socket):
        self.socket = socket
        socket.connect_to_server().on_message(self.receive)

    def receive(self, message):
        if self.held is None:
            self.socket.send(message)
        else:
            self.held.append(message)

    def hold_until(self, text):
        for _ in range(2000):
            if any(text in message for message in self.held):
                return
            self.page.evaluate("new Promise(requestAnimationFrame)")
        raise TimeoutError(text)

    def release(self):
        while self.held:
            self.socket.send(self.held.pop(0))
        self.held = None


def test_going_back_faster_than_the_page_is_drawn_leaves_the_history_whole(visit, own):
    page = visit(f"{own}/_stcore/health", wait=False)
    relay = Relay(page)
    page.goto(f"{own}/component?model=wordnet-seed-1&words=600&k=5")
    settle(page)
    for screen in ("Overview", "Components"):
        page.locator("nav.top").get_by_text(screen, exact=True).click()
        settle(page)
    entries = "navigation.entries().map((entry) => entry.url)"
    before = page.evaluate(entries)
    relay.held = []  # so that the overview arrives when the visitor has already left it
    page.go_back()
    relay.hold_until(b'class="overview')
    page.go_back()
    relay.release()
    settle(page)
    assert page.evaluate(entries) == before
    at_component(page, 5)
    assert query(page)["method"] == "svd"

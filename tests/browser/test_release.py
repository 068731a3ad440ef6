"""What a visitor's browser kept under an earlier release is still theirs."""

from playwright.sync_api import expect

from tests.release import frozen
from tools.browser import shared_server

FROZEN = frozen.links(2)
PATIENCE = 60_000
"""Milliseconds, in which a fresh server must start up and encode the texts again."""


def test_a_visitor_still_has_their_notes_and_uploads(visit, home):
    frozen.unpack(2, home)
    with shared_server(home) as server:
        page = visit(f"{server.url}/_stcore/health", wait=False)
        page.evaluate("kept => Object.assign(localStorage, kept)", FROZEN["localStorage"])
        for note in FROZEN["notes"]:
            page.goto(f"{server.url}/{note['link']}")
            expect(page.locator("h1")).to_have_text(note["name"], timeout=PATIENCE)
            written = page.get_by_role("textbox", name="Your note")
            expect(written).to_have_value(note["text"], timeout=PATIENCE)
        page.goto(server.url)
        for title in ("tickets.csv", "first.csv", "second.vec"):
            expect(page.get_by_text(title).first).to_be_visible(timeout=PATIENCE)

"""What a visitor does, in more than one test."""

from playwright.sync_api import expect

from tests import made
from tools.browser import settle

expect.set_options(timeout=20_000)
MODEL = made.random_model(24, 4, names=made.AWKWARD)
TEXT = made.text(MODEL.words, MODEL.vectors)


def poles(page):
    return page.locator(".poles a.word bdi").all_text_contents()


def at_component(page, k):
    expect(page.locator("[data-steps]")).to_have_attribute("data-k", str(k))


def point_at(page, index, x, y):
    """Move the pointer onto a point, and return its place once the plot has noticed."""
    settle(page)
    plot = page.locator(".js-plotly-plot.leads").nth(index)
    plot.scroll_into_view_if_needed()
    place = plot.evaluate(
        """(plot, [x, y]) => {
            const { xaxis, yaxis } = plot._fullLayout, box = plot.getBoundingClientRect();
            if (typeof y === "string") {
                const curve = plot._fullData.find(({ name }) => name === y);
                y = curve.y[curve.x.indexOf(x)];
            }
            return [box.x + xaxis._offset + xaxis.d2p(x), box.y + yaxis._offset + yaxis.d2p(y)];
        }""",
        [x, y],
    )
    page.mouse.move(*place)
    # Plotly takes a click to be on whatever it last found under the pointer.
    page.wait_for_function("plot => plot._hoverdata?.length", arg=plot.element_handle())
    return place


def click_plot(page, index, x, y):
    """`y` is a value, or the name of a curve."""
    page.mouse.click(*point_at(page, index, x, y))


def click_label(page, words):
    """Click a point's label with the mouse. Playwright's own check cannot see links in SVG text."""
    settle(page)
    page.locator(".st-key-points text a:visible", has_text=words).click(force=True)


def unfold(page, title):
    """While a fold slides open, a press and its release can land on different things."""
    page.get_by_text(title).click()
    settle(page)


def copied_link(page):
    """Click Copy link, and return what it put on the clipboard."""
    page.evaluate("document.documentElement.removeAttribute('data-copied')")
    page.get_by_text("Copy link").click()
    page.wait_for_selector("html[data-copied]", state="attached")
    return page.evaluate("navigator.clipboard.readText()")


def another_tab(page, address=None):
    tab = page.context.new_page()
    tab.goto(address or page.evaluate("location.href"))
    settle(tab)
    return tab


def choose(page, *paths):
    """In the first file input, once it is the empty one that follows the last choice."""
    settle(page)
    page.locator("input[type=file]").first.set_input_files(paths)


def open_table(page):
    if not page.get_by_role("link", name="Table", exact=True).count():
        page.get_by_role("link", name="Components", exact=True).click()
    page.get_by_role("link", name="Table", exact=True).click()

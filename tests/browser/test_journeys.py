import gzip
import subprocess
import sys

import pytest
from playwright.sync_api import expect

import rotcore
from tests import made
from tools.browser import PHONE, ROOT, own_machine, query, settle, shared_server, upload

expect.set_options(timeout=30_000)
MODEL = made.random_model(24, 4, names=made.AWKWARD)
TEXT = made.text(MODEL.words, MODEL.vectors)


def poles(page):
    return page.locator(".poles a.word bdi").all_text_contents()


def at_component(page, k):
    expect(page.locator("[data-steps]")).to_have_attribute("data-k", str(k))


def click_plot(page, index, x, y=None):
    plot = page.locator(".js-plotly-plot.leads").nth(index)
    plot.scroll_into_view_if_needed()
    place = plot.evaluate(
        """(plot, [x, y]) => {
            const { xaxis, yaxis } = plot._fullLayout, box = plot.getBoundingClientRect();
            const down = y === null ? yaxis._length / 2 : yaxis.d2p(y);
            return [box.x + xaxis._offset + xaxis.d2p(x), box.y + yaxis._offset + down];
        }""",
        [x, y],
    )
    page.mouse.move(*place)
    page.wait_for_timeout(200)
    page.mouse.click(*place)


def copied_link(page):
    page.get_by_text("Copy link").click()
    expect(page.locator("a.copied")).to_be_visible()
    return page.evaluate("navigator.clipboard.readText()")


def test_an_upload_is_shared_across_a_restart_with_its_words_as_text(visit, home, save):
    with shared_server(home) as first:
        page = visit(first.url)
        model = upload(page, save(gzip.compress(TEXT.encode()), "private-name.vec.gz"))
        page.goto(f"{first.url}/component?model={model}&k=1&top=30")
        settle(page)
        words, link = poles(page), copied_link(page)
        assert sorted(words) == sorted(MODEL.words)
    with shared_server(home) as second:
        stranger = visit(link.replace(first.url, second.url))
        assert poles(stranger) == words
        stranger.locator(".poles").get_by_text("</s>").click()
        expect(stranger.locator("h1")).to_have_text("</s>")
        stranger.get_by_role("link", name="Model", exact=True).click()
        expect(stranger.locator("h2")).to_have_text(f"Upload {model[:8]}")
        assert "private-name" not in stranger.content()
        assert stranger.get_by_text("Withdraw").count() == 0


def test_stepping_jumping_clicking_back_and_reload(visit, own):
    page = visit(f"{own}/component?k=7")
    for element in page.locator(".pole, .js-plotly-plot").all():
        box = element.bounding_box()
        assert box["y"] + box["height"] <= 900
    page.get_by_label("Next").click()
    at_component(page, 8)
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    at_component(page, 11)
    page.wait_for_function("document.querySelector('.js-plotly-plot').layout.shapes[0].x0 === 11")
    click_plot(page, 1, 200)
    expect(page.locator("[data-steps]")).not_to_have_attribute("data-k", "11")
    assert abs(int(query(page)["k"]) - 200) <= 1
    page.get_by_role("spinbutton", name="Component").fill("40")
    page.keyboard.press("Enter")
    at_component(page, 40)
    page.go_back()
    page.go_back()
    at_component(page, 11)
    page.get_by_role("link", name="Components", exact=True).click()
    page.locator("table.components tbody").nth(3).click()
    at_component(page, 3)
    page.go_back()
    expect(page.locator("table.components")).to_be_visible()
    page.go_back()
    page.reload()
    at_component(page, 11)


def test_bad_files_questions_and_withdrawal(visit, shared, save):
    page = visit(shared)
    page.set_input_files("input[type=file]", save("<html>Not found</html>", "**bad**.vec"))
    expect(page.locator(".stAlert")).to_contain_text("**bad**.vec is an HTML page")
    expect(page.locator("h2")).to_have_text("Navec news")
    archive = save(made.zipped({"a.txt": "a 0.5 1\n", "b.txt": TEXT}), "two.zip")

    def send(page):
        page.set_input_files("input[type=file]", archive)
        page.get_by_role("combobox", name="Which one?").click()
        page.get_by_role("option", name="b.txt").click()

    send(page)
    expect(page.locator("h2")).to_have_text("two.zip › b.txt")
    link = f"{shared}/component?model={query(page)['model']}&k=2"
    page.reload()
    page.get_by_role("button", name="Withdraw").click()
    page.get_by_role("button", name="Withdraw it").click()
    expect(page.locator("h2")).to_have_text("Navec news")
    other = visit(link)
    expect(other.locator(".stAlert")).to_contain_text("not stored here any more")
    send(other)
    at_component(other, 2)


def test_a_note_is_kept_exported_and_imported(visit, own, shared, tmp_path):
    page = visit(f"{own}/component?model=spacy-en-10k&k=3")
    page.get_by_label("Your name for it").fill("=law")
    page.get_by_role("textbox", name="Your note").press_sequentially("typed, ", delay=120)
    page.wait_for_timeout(1500)
    page.reload()
    expect(page.get_by_role("textbox", name="Your note")).to_have_value("typed,")
    page.get_by_role("textbox", name="Your note").fill("typed, then a step")
    page.get_by_label("Next").click()
    at_component(page, 4)
    expect(page.get_by_role("textbox", name="Your note")).to_have_value("")
    page.get_by_label("Previous").click()
    expect(page.locator("h1")).to_have_text("=law")
    assert "title=%3Dlaw" in copied_link(page)
    with page.expect_download() as download:
        page.get_by_text("Download 1 note").click()
    other = visit(f"{shared}/components?model=spacy-en-10k")
    other.get_by_role("button", name="Notes").click()
    other.set_input_files("input[type=file]", download.value.path())
    expect(other.locator("tr.note")).to_have_text("=law typed, then a step")


def test_exports(visit, own, tmp_path):
    page = visit(f"{own}/rotation?words=300&dims=5")
    page.locator(".js-plotly-plot").first.hover()
    with page.expect_download() as download:
        page.locator(".modebar-btn").first.click()
    assert download.value.path().read_text().startswith("<svg")
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_text("Web page with plots").click()
    download.value.save_as(tmp_path / "page.html")
    exported = visit((tmp_path / "page.html").as_uri())
    expect(exported.locator(".js-plotly-plot")).to_have_count(3)
    expect(exported.locator("section")).to_have_count(5)


def test_retraining_and_comparing(visit, own, corpus):
    page = visit(f"{own}/compare")
    click_plot(page, 0, 12)
    at_component(page, 12)
    assert page.locator("a.word.shared").count() > 0
    page.get_by_role("button", name="Retrain").click()
    page.set_input_files("input[type=file]", corpus)
    page.get_by_role("button", name="Train twice").click()
    expect(page.locator(".pole h3").first).to_contain_text("corpus.txt, fastText skip-gram, seed 1")


def test_coclusters(visit, shared, save):
    page = visit(f"{shared}/coclusters?vocabulary=200&rows=6&columns=5")
    click_plot(page, 0, 2, 3)
    expect(page.get_by_text("Row class 3 → column class 2")).to_be_visible()
    click_plot(page, 1, 10)
    expect(page.get_by_role("spinbutton", name="Column classes")).to_have_value("10")
    page.get_by_role("button", name="Use your own").click()
    page.get_by_role("tab", name="Table").click()
    table = save(";tea;</s>;rye\nAnn;5;0;1\n<b>;0;7;1\nEve;4;1;0\nBob;0;9;2\n", "t.csv")
    page.locator("input[type=file]").last.set_input_files(table)
    expect(page.get_by_text("4 rows × 3 columns")).to_be_visible()
    page.keyboard.press("Escape")
    page.get_by_text("Open the row vectors as a model").click()
    expect(page.locator("table.components")).to_contain_text("<b>")


@pytest.mark.parametrize("screen", ["", "component", "components", "word", "compare", "coclusters"])
def test_nothing_overflows_a_phone(visit, own, screen):
    page = visit(f"{own}/{screen}", viewport=PHONE, dark=True)
    assert (
        page.locator('[data-testid="stMain"]').evaluate("main => main.scrollWidth")
        <= PHONE["width"]
    )


def test_the_wheel_serves_a_file_from_any_folder(visit, tmp_path, home, save):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    start = (
        "import sys, zipfile; zipfile.ZipFile(sys.argv.pop(1)).extractall('site'); "
        "sys.path.insert(0, 'site'); import rotcore.cli; "
        "assert 'site' in rotcore.cli.__file__; rotcore.cli.main()"
    )
    command = [sys.executable, "-c", start, next(tmp_path.glob("*.whl"))]
    with own_machine(home, save(TEXT, "my.vec").name, command=command, cwd=tmp_path) as server:
        page = visit(server.url)
        expect(page.locator("h2")).to_have_text("my.vec")
        page.get_by_text("Read the components").click()
        at_component(page, 0)
        assert set(rotcore.rotate(MODEL).component(0).positive.words) <= set(poles(page))

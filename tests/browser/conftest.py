import pytest

from tools import browser as harness


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Each group shares one browser and two servers. Two groups keep both processes busy."""
    for item in items:
        if "chromium" in item.fixturenames:
            is_long = item.path.stem in ("test_journeys", "test_notes")
            item.add_marker(pytest.mark.xdist_group("journeys" if is_long else "screens"))


@pytest.fixture(scope="package")
def chromium():
    if not harness.LIGHT_CHROMIUM:
        pytest.skip("needs chromium on the path")
    with harness.chromium(light=True) as browser:
        yield browser


@pytest.fixture
def visit(chromium):
    """Opens an address as a new visitor. Any script error, or request to another host, fails."""
    pages, faults = [], []

    def new(address, wait=True, **options):
        page = harness.visitor(chromium, **options)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        origin = "/".join(address.split("/")[:3])
        page.on(
            "request",
            lambda r: r.url.startswith((origin, "data:", "blob:")) or faults.append(r.url),
        )
        pages.append(page)
        page.goto(address)
        if wait:
            harness.settle(page)
        return page

    yield new
    for page in pages:
        page.context.close()
    assert faults == []


@pytest.fixture(scope="package")
def own_server(chromium, tmp_path_factory):
    with harness.own_machine(tmp_path_factory.mktemp("own")) as server:
        yield server


@pytest.fixture(scope="package")
def own(own_server):
    return own_server.url


@pytest.fixture(scope="package")
def shared(chromium, tmp_path_factory):
    with harness.shared_server(tmp_path_factory.mktemp("shared")) as server:
        yield server.url

import pytest
from browsing import once_ready, opened, serving
from playwright.sync_api import sync_playwright
from support import program, write_base


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return write_base(tmp_path_factory.mktemp("web") / "mine", "standard")


@pytest.fixture(scope="session")
def games(tmp_path_factory):
    return tmp_path_factory.mktemp("games")


@pytest.fixture(scope="session")
def address(folder, games):
    with serving(folder, games) as address:
        yield once_ready(address)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as running:
        flags = ["--disable-gpu", "--disable-software-rasterizer"]
        yield running.chromium.launch(executable_path=program("chromium"), chromium_sandbox=False, args=flags)


@pytest.fixture(scope="module")
def laptop(browser):
    """A new window costs more than most tests do, so they share one, which a blank page keeps open."""
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        context.new_page()
        yield context


def _page(context, address, games):
    errors, before = [], list(context.pages)
    (games / "puzzles.json").unlink(missing_ok=True)
    page = opened(context, address, afresh=True)
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    for each in set(context.pages) - set(before):
        each.close()
    assert not errors


@pytest.fixture
def page(laptop, address, games):
    yield from _page(laptop, address, games)


@pytest.fixture
def phone(browser, address, games):
    with browser.new_context(viewport={"width": 375, "height": 667}, has_touch=True, is_mobile=True) as context:
        yield from _page(context, address, games)

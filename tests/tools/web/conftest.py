import pytest
from browsing import once_ready, opened, serving
from playwright.sync_api import sync_playwright
from support import program, write_base


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_base(tmp_path_factory.mktemp("web") / "mine", "standard")


@pytest.fixture(scope="module")
def games(tmp_path_factory):
    return tmp_path_factory.mktemp("games")


@pytest.fixture(scope="module")
def address(folder, games):
    with serving(folder, games) as address:
        yield once_ready(address)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as running:
        yield running.chromium.launch(executable_path=program("chromium"), chromium_sandbox=False)


def _page(browser, address, **device):
    with browser.new_context(**device) as context:
        errors = []
        context.on("weberror", lambda error: errors.append(error.error))
        yield opened(context, address)
        assert not errors


@pytest.fixture
def page(browser, address):
    yield from _page(browser, address, viewport={"width": 1280, "height": 800})


@pytest.fixture
def phone(browser, address):
    yield from _page(browser, address, viewport={"width": 375, "height": 667}, has_touch=True, is_mobile=True)

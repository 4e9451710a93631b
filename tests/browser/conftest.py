import shutil

import pytest
from starlette.applications import Starlette
from starlette.routing import Mount

import askwhy
from askwhy.server import create_app
from tests.browser.bases import BASES
from tests.browser.visitor import Visitor
from tests.server.serving import PATIENT, running

PATIENCE_MS = 60_000
PHONE = {"width": 390, "height": 760}


def pytest_itemcollected(item):
    item.add_marker(pytest.mark.full)


@pytest.fixture(scope="package")
def tab():
    """One tab, with each base mounted under its name."""
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE_MS)
    browser = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not browser:
        pytest.skip("Chromium is not installed")
    bases = {name: askwhy.parse(text) for name, text in BASES.items()}
    bases |= {name: askwhy.load(name) for name in ("snap", "flight_rights")}
    app = Starlette(routes=[Mount(f"/{name}", create_app(kb, PATIENT)) for name, kb in bases.items()])
    with running(app) as address, sync_playwright() as driver:
        chromium = driver.chromium.launch(executable_path=browser)
        page = chromium.new_page(base_url=address, permissions=["clipboard-read", "clipboard-write"])
        page.set_default_timeout(PATIENCE_MS)
        faults = []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
        page.on("request", lambda request: request.url.startswith((address, "file:")) or faults.append(request.url))
        yield page, faults
        chromium.close()


@pytest.fixture
def page(tab):
    page, faults = tab
    faults.clear()
    page.set_viewport_size(PHONE)
    page.emulate_media(media="screen", color_scheme="light")
    yield page
    page.unroute_all(behavior="ignoreErrors")
    page.goto("about:blank")
    assert faults == []


@pytest.fixture
def visitor(page):
    return Visitor(page)


@pytest.fixture
def show(page, tmp_path):
    """Opens a text as a file."""

    def opened(text, name="page.html", fragment=""):
        (tmp_path / name).write_text(text, encoding="utf-8")
        page.goto((tmp_path / name).as_uri() + fragment)

    return opened

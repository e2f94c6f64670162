import re
import shutil

import pytest
from editor_page import Editor


@pytest.fixture(scope="module")
def browser():
    sync_api = pytest.importorskip("playwright.sync_api", reason="pip install playwright")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on the PATH")
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])


@pytest.fixture
def tab(browser, tmp_path, monkeypatch):
    """Its page must cause no error, and ask for nothing but itself."""
    monkeypatch.chdir(tmp_path)
    page, trouble = browser.new_page(has_touch=True), []
    page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(error))
    own = re.compile(r"data:|blob:|file:.*/(site|search)\.html$")
    page.on("request", lambda request: own.match(request.url) or trouble.append(request.url))
    yield page
    page.close()
    assert not trouble


@pytest.fixture
def editor(tab):
    return Editor(tab)

import shutil

import pytest


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Open a result's report. The test fails on any console message, error, dialog or request for anything else."""
    context, trouble = browser.new_context(viewport={"width": 1440, "height": 900}, offline=True), []

    def opened(folder):
        page, address = context.new_page(), (folder / "report.html").as_uri()
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda each: trouble.append(each))
        page.on("request", lambda request: request.url.split("#")[0] == address or trouble.append(request))
        page.goto(address)
        return page

    yield opened
    context.close()
    assert not trouble

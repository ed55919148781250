"""The report as headless Chromium shows it."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from gcnpipe.reports.page import render

LAPTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True}
NODE_ID = "\"'></script><u>{}</u><script>console.error(1)</script>"
CLASS_NAME = '<u>$a_b$</u> &amp; "{}" <img src=x onerror=console.error(2)>'

expect.set_options(timeout=120_000)  # a busy machine may take long to draw


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        pytest.skip("needs chromium on PATH")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=path) as opened,
    ):
        yield opened


@pytest.fixture(
    scope="module",
    params=[
        ("make_results", {"classes": 2, "class_name": CLASS_NAME}),
        ("make_results", {"classes": 200, "class_name": CLASS_NAME}),
        ("make_multilabel", {"class_name": CLASS_NAME}),
        ("make_regression", {"shape": lambda z: 3e12 * z**3}),
    ],
    ids=["two classes", "many classes", "multilabel", "regression"],
)
def report(request, tmp_path_factory):
    make, options = request.param
    results = request.getfixturevalue(make)(size=800, node_id=NODE_ID, **options)
    if options.get("classes") != 2:  # that one stays a plain GNN
        results = request.getfixturevalue("as_blend")(results, CLASS_NAME.format("x" * 200))
    path = tmp_path_factory.mktemp("report") / "report.html"
    path.write_text(render(results), encoding="utf-8")
    return results, path.as_uri()


@pytest.mark.parametrize("device", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_the_report_works_offline_and_keeps_text_as_text(browser, report, device):
    results, address = report
    groups = results.target.groups(results.answers(results.embedding_map.nodes))
    with browser.new_page(offline=True, **device) as page:
        complaints, requests = [], []
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error.message))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(address)

        assert page.evaluate("document.documentElement.scrollWidth") == device["viewport"]["width"]
        assert set(page.evaluate("[...document.images].map(i => i.naturalWidth > 0)")) == {True}
        assert page.locator("#curves img").bounding_box()["width"] < device["viewport"]["width"]
        assert page.locator("u").count() == 0
        assert page.locator("bdi.name").first.text_content() in groups.names
        assert page.locator("td code").first.text_content() in results.ids.to_pylist()

        tip = page.locator("#tip")
        expect(tip).to_be_hidden()
        node = 5
        dot = page.locator(f"circle[data-id*='<u>{node}</u>']")
        (dot.tap if device is PHONE else dot.hover)(force=True)
        expect(tip).to_be_visible()
        assert tip.locator("> *").all_text_contents() == [
            NODE_ID.format(node),
            groups.names[groups.members[node]],
        ]
        if device is LAPTOP:
            page.hover("h1")
            expect(tip).to_be_hidden()

    assert complaints == []
    assert requests == [address]

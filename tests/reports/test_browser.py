"""The report as headless Chromium shows it."""

import csv
import re
import shutil

import pytest
from pages import render
from playwright.sync_api import expect, sync_playwright
from pypdf import PdfReader

from gcnpipe.reports.listings import listings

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

        page.get_by_role("searchbox").fill(wanted := results.cards.rows[321].id)
        assert page.locator("#predictions td button").all_text_contents() == [wanted]
        expect(page.locator(".details")).to_contain_text("Neighbours (2)")

        assert page.evaluate("document.documentElement.scrollWidth") == device["viewport"]["width"]
        hidden = "[...document.querySelectorAll('td')].filter(c => !c.offsetParent)"
        assert not page.evaluate(f"{hidden}.map(c => c.textContent).join('')")
        assert page.locator("u").count() == 0
        assert page.locator("#embedding bdi").first.text_content() in groups.names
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
            page.locator(".map svg").press("ArrowRight")
            expect(tip).to_be_visible()
            assert results.embedding_map.points[shown_node(tip), 0] < 0.01

    assert complaints == []
    assert requests == [address]


def shown_node(tip):
    return int(re.search(r"<u>(\d+)", tip.text_content())[1])


@pytest.fixture(scope="module")
def plain(browser, make_results, tmp_path_factory):
    results = make_results(size=2000, classes=2, node_id="=n{}", class_name="詐欺 {}")
    path = tmp_path_factory.mktemp("report") / "report.html"
    path.write_text(render(results), encoding="utf-8")
    with browser.new_page(offline=True, color_scheme="dark", **LAPTOP) as page:
        page.goto(path.as_uri())
        yield results, page


def test_the_keyboard_moves_the_threshold_and_the_counts_follow(plain):
    results, page = plain
    sought, part = results.target.sought, results.split["validation"]
    truth, values = part.targets == sought, results.validation_answers.values[:, sought]
    for key in ["ArrowLeft", "Home"]:
        page.get_by_role("slider").press(key)
        called = values >= float(page.locator("output").text_content())
        counts = (called & truth).sum(), (~called & truth).sum(), (called & ~truth).sum()
        cells = page.locator("[data-part=validation] td").all_text_contents()
        assert cells == ["validation", *map(str, counts)]


def test_lists_download_as_csv_that_is_safe_in_a_spreadsheet(plain):
    results, page = plain
    first = listings(results)["to_label"].rows[0][0], results.cards.rows[0].id
    for selector, node, size in ("#to-label a", first[0], 50), (".download", first[1], 2000):
        with page.expect_download() as download:
            page.click(selector)
        _, *rows = csv.reader(download.value.path().read_text("utf-8-sig").splitlines())
        assert (rows[0][0], len(rows)) == (f"'{node}", size) and "詐欺" in str(rows[0])


def test_it_is_dark_on_a_dark_screen_and_prints_every_row(plain, tmp_path):
    results, page = plain
    ink = "getComputedStyle(document.body).color.match(/\\d+/)[0]"
    assert int(page.evaluate(ink)) > 200
    page.pdf(path=tmp_path / "report.pdf")
    printed = " ".join(sheet.extract_text() for sheet in PdfReader(tmp_path / "report.pdf").pages)
    for listing in listings(results).values():
        assert {row[0] for row in listing.rows} <= set(re.findall(r"=n\d+", printed))

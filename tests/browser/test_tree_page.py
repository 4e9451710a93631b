"""A goal tree's own page."""

from askwhy.errors import printable
from tests.browser.visitor import expect
from tests.goals.trees import AWKWARD, awkward, chain, refusal, wide


def steps(page):
    return page.locator(".row[data-step]").evaluate_all("(rows) => rows.map((row) => Number(row.dataset.step))")


def selected(page):
    return int(page.locator("[aria-selected=true]").get_attribute("data-step"))


def search(page, text):
    page.get_by_role("searchbox").fill(text)
    return page.get_by_role("status").text_content()


def press(page, name):
    page.get_by_role("button", name=name).press("Enter")


def test_it_opens_on_the_summary_and_folds(page, show):
    show(refusal().to_html())
    assert steps(page) == [1, 2, 3, 5, 6, 3, 7, 5]
    borders = "(marks) => marks.map((mark) => [mark.textContent, getComputedStyle(mark).borderTopStyle])"
    marks = dict(page.locator(".status").evaluate_all(borders))
    assert marks == {"✓ holds": "solid", "✗ no:": "dashed", "? unknown": "dotted"}
    page.get_by_role("treeitem").first.click()
    assert steps(page) == [1]
    keys = {"ArrowRight ArrowRight": 2, "ArrowDown": 3, "ArrowLeft": 2, "End": 5, "Home": 1}
    for pressed, step in keys.items():
        for key in pressed.split():
            page.keyboard.press(key)
        assert selected(page) == step
    assert (search(page, "INCOME IS"), selected(page), page.locator("mark").count()) == ("1 of 1", 4, 1)
    assert search(page, "(nowhere") == "No match"


def test_a_number_is_found_with_or_without_its_commas(page, show):
    show(refusal().to_html())
    for text in ("9000", "9,000"):
        assert (search(page, text), selected(page)) == ("1 of 1", 5)
        expect(page.locator("mark").first).to_have_text("9,000")


def test_open_all_opens_every_step(page, show):
    for tree, count in [(chain(40), 81), (wide(1600), 1601)]:
        show(tree.to_html())
        press(page, "Open all")
        assert steps(page) == list(range(1, count + 1))
        press(page, "Fold")
        assert len(steps(page)) <= 201


def test_a_link_leads_to_its_step(page, show):
    show(chain(50).to_html(), fragment="#70")
    assert selected(page) == 70
    page.evaluate("location.hash = '#9'")
    expect(page.locator("[aria-selected=true]")).to_have_attribute("data-step", "9")


def test_a_long_proof_is_searched_and_climbed_a_screen_at_a_time(page, show):
    show(chain(10_000).to_html())
    assert (search(page, "p(0)"), selected(page), len(steps(page))) == ("1 of 1", 20_001, 13)
    page.keyboard.press("Escape")
    for _ in range(40):
        page.keyboard.press("ArrowLeft")
    assert 19_960 <= selected(page) < 19_988
    assert (search(page, "#5000"), selected(page)) == ("1 of 1", 5000)
    press(page, "Back to the top")
    assert selected(page) == 1


def test_many_children_are_paged(page, show):
    show(wide(5000).to_html())
    assert len(steps(page)) == 201
    assert (search(page, "term 4321."), selected(page), len(steps(page))) == ("1 of 1", 4323, 201)


def test_markup_stays_text(page, show):
    show(awkward().to_html())
    assert [page.title(), *page.locator("h1, .text").all_text_contents()] == [printable(AWKWARD)] * 4
    assert page.locator("b").count() == 0

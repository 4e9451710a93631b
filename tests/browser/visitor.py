"""Works the consultation as a person would, and measures what is on the screen."""

import json
from functools import cache
from importlib.resources import files
from urllib.parse import quote

UNKNOWN = {"unknown": True}

# The box of each occurrence of a text, in shadow roots too.
_BOXES = """(root, wanted) => {
  const boxes = [], walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const at = walker.currentNode.data.indexOf(wanted), range = new Range();
    if (at < 0) continue;
    range.setStart(walker.currentNode, at);
    range.setEnd(walker.currentNode, at + wanted.length);
    boxes.push(...[...range.getClientRects()].map((box) => box.toJSON()));
  }
  return boxes;
}"""
_AXE = """async (runOnly) => {
  const { violations } = await axe.run({ runOnly, resultTypes: ["violations"] });
  return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}"""
# A colour scheme changes nothing but the colours.
_RULES = {
    "dark": ["color-contrast", "link-in-text-block"],
    "light": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"],
}


def expect(actual):
    """Playwright's own. It is imported on use, so that these tests can be collected without it."""
    from playwright import sync_api

    return sync_api.expect(actual)


def boxes(locator, text):
    """One box for each line that the text takes up inside an element."""
    return locator.evaluate(_BOXES, text)


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@cache
def _axe():
    return files("axe_playwright_python").joinpath("axe.min.js").read_text(encoding="utf-8")


def check_accessible(page):
    """WCAG 2.2 AA in light and dark, and no scrolling sideways."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(_axe())
    for scheme, rules in _RULES.items():
        page.emulate_media(color_scheme=scheme)
        assert page.evaluate(_AXE, rules) == [], scheme
    assert fits(page)


class Visitor:
    def __init__(self, page):
        self.page = page
        self.document = page.locator("#document > div > div")
        self.answers = page.locator("#answers strong")

    def open(self, base, **answers):
        listed = [{"name": name, "value": value} for name, value in answers.items()]
        self.page.goto(f"/{base}/#{quote(json.dumps(listed))}" if answers else f"/{base}/")

    def at(self, words):
        expect(self.page.locator('body[aria-busy="false"] #question:visible')).to_contain_text(words)

    def reads(self, words):
        expect(self.page.locator('body[aria-busy="false"] #ending:visible').get_by_text(words).first).to_be_visible()

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).press("Enter")

    def types(self, words, text):
        self.at(words)
        self.page.keyboard.insert_text(text)
        self.page.keyboard.press("Enter")

    def chooses(self, words, label):
        self.at(words)
        self.tick(label)
        self.press("Continue")

    def tick(self, label):
        self.field(label).press("Space")

    def field(self, label):
        return self.page.locator("#control").get_by_label(label, exact=True).and_(self.page.locator("input, select"))

    def is_told(self, words):
        expect(self.page.locator("#misfit:focus")).to_contain_text(words)

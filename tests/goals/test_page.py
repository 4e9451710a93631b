"""The web page in a real browser. One page frames them all, works them as a reader would, and notes what it sees."""

import html
import json
import re
import shutil
import subprocess

import pytest

from askwhy.errors import printable
from tests.goals.trees import AWKWARD, awkward, chain, refusal, wide

BROWSER = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not BROWSER, reason="Chromium is not installed")

READER = """
onload = () => {
  const seen = {};
  let page;
  const go = (name) => { page = document.getElementById(name).contentDocument; };
  const all = (selector) => [...page.querySelectorAll(selector)];
  const steps = () => all(".row[data-step]").map((row) => Number(row.dataset.step));
  const chosen = () => page.querySelector("[aria-selected=true]");
  const selected = () => Number(chosen().dataset.step);
  const press = (key, on = chosen()) => on.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  const search = (text) => {
    page.getElementById("search").value = text;
    page.getElementById("search").dispatchEvent(new Event("input"));
    return page.getElementById("found").textContent;
  };

  go("refusal");
  seen.first = steps();
  seen.marks = Object.fromEntries(all(".status").map((mark) => [
    mark.textContent, page.defaultView.getComputedStyle(mark).borderTopStyle,
  ]));
  chosen().click();
  seen.folded = steps();
  const keys = ["ArrowRight", "ArrowRight", "ArrowDown", "ArrowLeft", "End", "Home"];
  seen.keys = keys.map((key) => (press(key), selected()));
  seen.found = [search("INCOME IS"), selected(), all("mark").length, search("nowhere")];
  page.getElementById("all").click();
  seen.opened = steps();

  go("chain");
  seen.deep = [search("p(0)"), selected(), steps().length, page.getElementById("above").hidden];
  seen.climbed = Array.from({ length: 40 }, () => (press("ArrowLeft"), selected())).at(-1);
  seen.numbered = [search("#5000"), selected()];
  page.getElementById("top").click();
  seen.top = selected();

  go("wide");
  seen.wide = [steps().length, search("term 4321."), selected(), steps().length];

  go("awkward");
  seen.awkward = [page.title, ...all("h1, .text").map((text) => text.textContent)];
  seen.injected = all("b").length;
  document.getElementById("seen").textContent = JSON.stringify(seen);
  document.querySelectorAll("iframe").forEach((frame) => frame.remove());
};
"""


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    folder = tmp_path_factory.mktemp("browser")
    trees = {"refusal": refusal(), "chain": chain(10_000), "wide": wide(5000), "awkward": awkward()}
    frames = [f'<iframe id="{name}" srcdoc="{html.escape(tree.to_html())}"></iframe>' for name, tree in trees.items()]
    page = folder / "reader.html"
    body = f'<!DOCTYPE html><meta charset="utf-8"><pre id="seen"></pre>{"".join(frames)}<script>{READER}</script>'
    page.write_text(body, encoding="utf-8")
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    options = ["--headless", "--no-sandbox", "--disable-gpu", f"--user-data-dir={folder}/profile", *offline]
    done = subprocess.run(
        [BROWSER, *options, "--dump-dom", page.as_uri()], capture_output=True, timeout=120, check=True
    )
    return json.loads(html.unescape(re.search(r'<pre id="seen">(.*?)</pre>', done.stdout.decode(), re.DOTALL)[1]))


def test_it_opens_on_the_summary_and_folds(seen):
    assert seen["first"] == [1, 2, 3, 5, 6, 3, 7, 5]
    assert seen["folded"] == [1]
    assert seen["opened"] == [1, 2, 3, 4, 5, 6, 3, 7, 5]


def test_each_status_has_its_own_word_and_border(seen):
    assert seen["marks"] == {"✓ holds": "solid", "✗ not met:": "dashed", "? unknown": "dotted"}


def test_the_keyboard_moves_and_opens(seen):
    assert seen["keys"] == [1, 2, 3, 2, 5, 1]


def test_search_opens_the_way_to_a_folded_step(seen):
    assert seen["found"] == ["1 of 1", 4, 1, "No match"]


def test_a_long_proof_is_searched_and_climbed_a_screen_at_a_time(seen):
    assert seen["deep"] == ["1 of 1", 20_001, 13, False]
    assert 19_960 <= seen["climbed"] < 19_988
    assert seen["numbered"] == ["1 of 1", 5000]
    assert seen["top"] == 1


def test_many_children_are_paged(seen):
    assert seen["wide"] == [201, "1 of 1", 4323, 201]


def test_markup_stays_text(seen):
    assert seen["awkward"] == [printable(AWKWARD)] * 4
    assert seen["injected"] == 0

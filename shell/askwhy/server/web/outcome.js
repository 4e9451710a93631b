// The end of a consultation: the outcome, what would change it, the goal tree and the report.
import { byId, element, post } from "./common.js";

// The goal tree's own page, fitted into a card. Its root only gathers the goals, so it has no status to show.
const FITTED = `
  body { height: auto; display: flow-root; } h1, footer, #missing, .row[data-step="1"] .status { display: none; }
  header { padding: .3rem 3px .7rem; } main { padding: .5rem 0 0; } #search { flex: 1 1 9rem; max-width: 16rem; }
  input, button { border: 1px solid var(--rule); border-radius: 6px; color: inherit; background: none; padding: .3rem .7rem; }
  .row:not(:focus) { background: none; } .row[aria-expanded]:hover { background: var(--chosen); }
  .number { margin-left: auto; }
  @media (max-width: 34rem) {
    body { font-size: 14px; } .number, #found:empty { display: none; } #search { flex-basis: 100%; max-width: none; }
    .row { display: block; margin-left: calc(var(--depth) * .55rem) !important; padding: .3rem 0 .3rem 1.2em; }
    .twist { display: inline-block; margin-left: -1.2em; width: 1.2em; } .status { margin-right: .4em; }
  }
  ${Array.from({ length: 15 }, (_, depth) => `[aria-level="${depth + 1}"] { --depth: ${depth}; }`).join(" ")}`;

const paragraph = (text, className = "") => element("p", { className, textContent: text });
const after = (heading, reason) => (reason.startsWith(`${heading} by `) ? reason.slice(heading.length + 1) : reason);
let shown = null;

export function showOutcome(state) {
  if (shown === state) return;
  shown = state;
  byId("results").replaceChildren(...state.outcome.map(({ status, text, reason }) => element(
    "div", { className: `result ${status}` },
    element("h3", { className: "sentence", textContent: text }),
    status === "unknown" ? paragraph("It depends on answers that you did not know.") : paragraph(after(text, reason), "sentence"),
  )));
  byId("printed").replaceChildren(...state.printed.map((line) => element("li", { textContent: line })));
  fill("reasons", state, async () => [framed(await post("explain", { answers: state.answers, format: "html" }))]);
  byId("changing").hidden = !document.body.dataset.suggests || !state.answers.length || state.outcome[0].status === "unknown";
  if (!byId("changing").hidden) fill("ways", state, async () => ways(await post("what-would-it-take", { answers: state.answers })));
}

async function fill(id, state, make) {
  byId(id).replaceChildren(paragraph("Working it out…", "faint"));
  const parts = await make().catch((error) => [paragraph(error.message, "problem")]);
  if (shown === state) byId(id).replaceChildren(...parts);
}

function framed(page) {
  // It stays hidden until it has loaded, or its script would scroll this page to it.
  const frame = element("iframe", { title: "Reasons, step by step", hidden: true, srcdoc: page });
  frame.onload = () => {
    const { head, body } = frame.contentDocument;
    head.append(element("style", { textContent: FITTED }));
    body.style.fontFamily = getComputedStyle(document.body).fontFamily;
    frame.hidden = false;
    new frame.contentWindow.ResizeObserver(() => { frame.style.height = `${body.offsetHeight + 2}px`; }).observe(body);
  };
  return frame;
}

function ways({ suggestions, complete }) {
  const caveat = complete ? [] : [paragraph("Not every answer could be tried, so there may be other ways.", "faint")];
  if (!suggestions.length) {
    return [paragraph(complete ? "No other answers would change it." : "No change was found."), ...caveat];
  }
  const items = suggestions.map(({ changes, still_to_ask: further }) => element(
    "li", {},
    ...changes.map(({ asked, question, text }, index) => element(
      "p", {},
      element("span", { textContent: index ? `and: ${asked}` : asked }),
      element("strong", { textContent: text.slice(question.length).replace(/^(:| of)? /, "") }),
    )),
    paragraph(further.length ? `It would also depend on ${further.length > 1 ? `${further.length} more questions.` : `this: ${further[0]}`}` : "", "faint"),
  ));
  return [paragraph(items.length > 1 ? "Any one of these could change the outcome." : "", "faint"), element("ol", {}, ...items), ...caveat];
}

export async function showReport(answers) {
  byId("sheet").srcdoc = await post("report", { answers, format: "html" });
  byId("preview").showModal();
}

byId("print").onclick = () => byId("sheet").contentWindow.print();
byId("close").onclick = () => byId("preview").close();

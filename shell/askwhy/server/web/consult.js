// Moves between screens. Each entry in the tab's history is a place: the answers, and which view of them is open.
// Every request takes the answers along, and the screen always shows the current entry.
import { Failure, byId, capitalised, element, parse, post, say, write } from "./common.js";
import { fetchDocument, showDocument } from "./documents.js";
import { Misfit } from "./fields.js";
import { clearMisfit, givenAnswers, showMisfit, showQuestions, showRefusal, unknownAnswers } from "./question.js";

const DOUBLE_TAP_MS = 500;
const GONE = ["unknown-name", "wrong-kind", "wrong-arity", "not-an-input"];
const keyOf = ({ name, args }) => write([name, args]);
// What was last answered to each question, to fill it in when it comes again; and how many answers each screen gave.
const forms = new Map(), screenSizes = new Map();
let state = null, place = {}, documents = {}, latest = 0, isBusy = false;

// Work that a later move has overtaken changes nothing.
async function attempt(work) {
  const turn = ++latest, isCurrent = () => turn === latest;
  document.body.ariaBusy = isBusy = true;
  byId("trouble").hidden = true;
  byId("news").textContent = byId("shared").textContent = "";
  try {
    await work(isCurrent);
  } catch (error) {
    if (!(error instanceof Failure)) reportError(error);
    if (isCurrent()) apologise(error instanceof Failure ? error : new Failure("failed"), work);
  }
  if (isCurrent()) document.body.ariaBusy = isBusy = false;
}

function apologise({ message, refusal, status }, work) {
  // The base refuses this case on purpose, so trying again cannot help.
  const isRefused = status === 422 && refusal?.code === "refused";
  byId("sorry").textContent = say(isRefused ? "problem" : "sorry");
  // A refusal has a hint only if the server has withheld its message, which could quote private data.
  byId("cause").textContent = !isRefused ? message : refusal.hint ? say("misfit", { hint: "" }) : capitalised(refusal.message);
  byId("retry").hidden = isRefused;
  byId("waiting").hidden = true;
  byId("afresh").hidden = Boolean(state);
  // If the move was made and only its document failed, it must not be made again.
  byId("retry").onclick = () => (byId("asking").hidden && byId("ending").hidden ? resume() : attempt(work));
  byId("trouble").hidden = false;
  byId("trouble").focus();
}

async function move(to, remember, isCurrent, { skip = false } = {}) {
  const isKnown = state && write(to.answers) === write(state.answers);
  const next = isKnown ? state : await post("consult", { answers: to.answers, skip_misfits: skip });
  if (!isCurrent()) return;
  // The answers that were changed or opened may not be there under new rules.
  const changing = next.skipped && !isKnown ? undefined : to.changing;
  const view = next.question || changing !== undefined ? "question" : to.view ?? "notice";
  if (!isKnown) documents = {};
  [state, place] = [next, { answers: next.answers, view: view === "question" ? undefined : view, changing }];
  history[remember](write(place), "", location.pathname + location.search);
  state.history.forEach(({ question, form }) => forms.set(keyOf(question), form));
  if (!isKnown && state.skipped) byId("news").textContent = say("skipped");
  if (!isKnown && state.dropped.length) byId("news").textContent = say("dropped", { questions: state.dropped.map(({ label }) => label).join(" ") });
  drawFrame(view);
  if (view === "question") return drawQuestions();
  const fetched = documents;
  fetched[view] ??= await fetchDocument(view, state.answers);
  if (!isCurrent()) return;
  byId("ending").hidden = false;
  byId("waiting").hidden = true;
  showDocument(view, fetched[view]);
}

function drawFrame(view) {
  const isAside = view === "tree" || view === "report";
  document.body.dataset.view = view;
  byId("asking").hidden = view !== "question";
  byId("ending").hidden = true;
  byId("waiting").hidden = view === "question";
  byId("back").hidden = !state.answers.length && !isAside;
  byId("back").textContent = say(isAside ? "back_to_notice" : "back");
  byId("so-far").hidden = !state.answers.length || isAside;
  byId("tree").hidden = byId("report").hidden = byId("printed").hidden = isAside;
  byId("printed").replaceChildren(...state.printed.map((line) => element("li", {}, line)));
  byId("answers").replaceChildren(...state.history.map(answerRow));
  scrollTo(0, 0);
}

function drawQuestions() {
  const earlier = (question) => forms.get(keyOf(question));
  if (place.changing !== undefined) return showQuestions([state.history[place.changing].question], { caption: say("changing"), earlier });
  const caption = say("question_number", { number: state.answers.length + 1 });
  showQuestions(state.group.length ? state.group : [state.question], { caption, earlier, answers: state.answers });
}

function answerRow({ question, said }, index) {
  const change = element("button", { type: "button", className: "link", ariaLabel: say("change_named", { question: question.label }) }, say("change"));
  change.onclick = () => go({ answers: state.answers, changing: index });
  const current = index === place.changing ? { "aria-current": true } : {};
  return element("li", current, element("span", {}, question.label), element("strong", {}, said), change);
}

function go(to) {
  if (!isBusy) attempt((isCurrent) => move(to, "pushState", isCurrent));
}

function answer(read) {
  if (isBusy) return;
  attempt(async (isCurrent) => {
    const first = state.answers.length;
    clearMisfit();
    try {
      const given = read();
      if (place.changing === undefined) screenSizes.set(keyOf(given.at(-1)), given.length);
      await move({ answers: [...state.answers, ...given] }, "pushState", isCurrent);
    } catch (error) {
      if (!isCurrent()) return;
      const [index, ...path] = error.refusal?.answer ?? [];
      if (error instanceof Misfit) showMisfit(error.control, error.message);
      else if (index === undefined) throw error;
      else if (index >= first && !GONE.includes(error.refusal.code)) showRefusal([index - first, ...path], error.refusal);
      // The rules have changed under this question or an earlier one.
      else await move({ answers: [...state.answers, ...read()] }, "pushState", isCurrent, { skip: true });
    }
  });
}

// The place in the link, or else in the tab's history.
function current() {
  const stored = parse(history.state ?? "[]"), here = Array.isArray(stored) ? { answers: stored } : stored;
  if (!location.hash) return here;
  try {
    const answers = parse(decodeURIComponent(location.hash.slice(1)));
    return Array.isArray(answers) ? { answers } : { ...here, isDamaged: true };
  } catch {
    return { ...here, isDamaged: true };
  }
}

// The entry is rewritten only after a reply, so a failure loses nothing.
function resume() {
  attempt(async (isCurrent) => {
    const here = current();
    try {
      await move(here, "replaceState", isCurrent, { skip: true });
    } catch (error) {
      if (isCurrent() && write(here.answers) !== write(state?.answers ?? null)) showNothing();
      throw error;
    }
    if (here.isDamaged && isCurrent()) byId("news").textContent = say("damaged_link");
  });
}

// What is on the screen belongs to another entry.
function showNothing() {
  state = null;
  for (const id of ["asking", "ending", "back", "so-far"]) byId(id).hidden = true;
}

function restart() {
  if (isBusy) return;
  forms.clear();
  go({ answers: [] });
}

byId("asking").onsubmit = (event) => {
  event.preventDefault();
  answer(givenAnswers);
};
byId("unknown").onclick = () => answer(unknownAnswers);
byId("back").onclick = () => {
  const { answers } = state, isAside = place.changing !== undefined || (place.view ?? "notice") !== "notice";
  go({ answers: isAside ? answers : answers.slice(0, -(screenSizes.get(keyOf(answers.at(-1))) ?? 1)) });
};
byId("restart").onclick = byId("afresh").onclick = restart;
byId("print").onclick = () => print();
for (const view of ["tree", "report"]) byId(view).onclick = () => go({ answers: state.answers, view });
byId("share").onclick = async () => {
  // What follows # is never sent to a server, so the answers stay out of its logs.
  const link = `${location.origin}${location.pathname}#${encodeURIComponent(write(state.answers))}`;
  const copied = await navigator.clipboard?.writeText(link).then(() => true, () => false);
  byId("shared").textContent = copied ? say("copied") : say("copy_this", { link });
};

// Neither the second half of a double tap nor a key that is held down may land on the next screen.
addEventListener("click", (event) => {
  if (!event.detail || !(isBusy || event.target.id === "continue")) return;
  document.body.classList.add("tapped");
  setTimeout(() => document.body.classList.remove("tapped"), DOUBLE_TAP_MS);
});
addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());
onpopstate = resume;
resume();

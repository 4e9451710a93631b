// Text reaches the page only as text nodes, so markup in an answer stays text.
export const byId = (id) => document.getElementById(id);

// A name with a hyphen, or `role`, is an attribute. Any other is a property.
export function element(tag, settings = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(settings)) {
    if (name.includes("-") || name === "role") made.setAttribute(name, value);
    else made[name] = value;
  }
  made.append(...children);
  return made;
}

// The server fills these in from page_words.py.
const words = JSON.parse(document.body.dataset.words);
export const say = (key, fields = {}) => words[key].replace(/\{(\w+)\}/g, (_, name) => fields[name]).trim();
export const capitalised = (text) => text.replace(/^\p{Ll}(?!\S*\p{Lu})/u, (letter) => letter.toUpperCase());

export function setTitle(heading) {
  document.title = say("page_title", { heading, title: say("title") });
}

// A number that JavaScript would round travels through the page as {"#": "its digits"}.
export const parse = (text) => JSON.parse(text.replace(/"(?:[^"\\]|\\.)*"|-?\d[\d.]*(?:e[-+]?\d+)?/gi, (token) => (
  token[0] === '"' || String(Number(token)) === token ? token : `{"#":"${token}"}`
)));
export const write = (data) => JSON.stringify(data).replace(/\{"#":"([-+\d.e]+)"\}/gi, "$1");

// Its message is for the public. `refusal` is the server's own error, if there is one.
export class Failure extends Error {
  constructor(key, refusal, status) {
    super(say(key));
    this.refusal = refusal;
    this.status = status;
  }
}

const BUSY = [429, 503];
const PATIENCE_MS = 60_000;

export async function post(route, request) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: write(request) };
  let response, text;
  try {
    response = await fetch(route, { ...options, signal: AbortSignal.timeout(PATIENCE_MS) });
    text = await response.text();
  } catch {
    throw new Failure("unreachable");
  }
  const isJson = response.headers.get("Content-Type") === "application/json";
  if (response.ok) return isJson ? parse(text) : text;
  // The details are for the base's author.
  console.warn(text);
  throw new Failure(BUSY.includes(response.status) ? "busy" : "failed", isJson ? parse(text).error : undefined, response.status);
}

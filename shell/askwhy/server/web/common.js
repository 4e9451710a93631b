// Text reaches the page only through textContent, so markup in an answer stays text.
export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

// A number that JavaScript would round travels through the page as {"#": "its digits"}.
export const parse = (text) => JSON.parse(text.replace(/"(?:[^"\\]|\\.)*"|-?\d[\d.]*(?:e[-+]?\d+)?/gi, (token) => (
  token[0] === '"' || String(Number(token)) === token ? token : `{"#":"${token}"}`
)));
export const write = (data) => JSON.stringify(data).replace(/\{"#":"([-+\d.e]+)"\}/gi, "$1");

export class Refusal extends Error {}

export async function post(route, request) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: write(request) };
  const response = await fetch(route, options).catch(() => {
    throw new Error("The server cannot be reached. Your answers are still here; try again in a moment.");
  });
  const text = await response.text(), isJson = response.headers.get("Content-Type") === "application/json";
  if (response.ok) return isJson ? parse(text) : text;
  const error = isJson && parse(text).error;
  if (!error) throw new Error(`The server could not answer (status ${response.status}).`);
  throw new Refusal(`${sentence(error.message)}. ${error.hint ?? ""}`);
}

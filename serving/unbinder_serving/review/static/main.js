// Signing in, choosing the screen, and sending it the keys.

import { act, complain, dismiss, dismissUnlessUnsaved, keepSteps, message, occupy, undo, written } from "./actions.js";
import { fill, h } from "./dom.js";
import { empty, link } from "./parts.js";
import { get, person } from "./server.js";
import agreement from "./screens/agreement.js";
import coding from "./screens/coding.js";
import discover from "./screens/discover.js";
import documentView from "./screens/document.js";
import documents from "./screens/documents.js";
import overview from "./screens/overview.js";
import pages from "./screens/pages.js";
import regions from "./screens/regions.js";
import retrain from "./screens/retrain.js";
import search from "./screens/search.js";

const SCREENS = new Map(
  Object.entries({ overview, discover, documents, search, pages, regions, coding, agreement, retrain }),
).set("document", documentView);
const LISTED_UNDER = { document: "documents", agreement: "coding" };
const main = document.querySelector("main");
const welcome = document.getElementById("welcome");
let screen = { keys: {} };

/**
 * A screen is a function that fills `root`. It may set `keys`, and `revisit` to show a page after an undo.
 * Each visit has a root of its own, so that a late answer cannot draw over the next screen.
 */
async function show() {
  const [path, query] = location.hash.slice(2).split("?");
  const name = SCREENS.has(path) ? path : "overview";
  const root = h("div.screen", { class: name });
  screen = { root, params: Object.fromEntries(new URLSearchParams(query)), keys: {}, reload: () => occupy(show) };
  for (const entry of document.querySelectorAll("nav a")) {
    entry.ariaCurrent = entry.hash === `#/${LISTED_UNDER[name] ?? name}` ? "page" : null;
    if (entry.ariaCurrent) document.title = `${entry.textContent} · unbinder`;
  }
  const visit = screen;
  dismissUnlessUnsaved();
  fill(main, root).focus();
  try {
    await written();
    await SCREENS.get(name)(visit);
  } catch (error) {
    fill(root, empty("This could not be shown", message(error.message), link("Back to the overview", "overview")));
  }
}

async function undoLast() {
  const step = await undo();
  if (!step) return;
  if (step.screen !== location.hash) {
    history.pushState(null, "", step.screen);
    await show();
  } else if (!screen.revisit) await show();
  await screen.revisit?.(step.page);
}

function keyName(event) {
  // Some keyboards need Shift for their digits, so those go by position.
  const key = /^Digit\d$/.test(event.code) ? event.code.at(-1) : event.key;
  return key.length === 1 ? key.toLowerCase() : key;
}

function onKey(event) {
  const key = keyName(event);
  if (welcome.open || event.altKey) return;
  if (event.target.matches("input:not([type=checkbox]), select")) {
    if (key === "Escape") main.focus();
    return;
  }
  if ((key === "Enter" || key === " ") && event.target.matches("a, button, input")) return;
  const work = key === "z" && !event.shiftKey ? undoLast : !(event.ctrlKey || event.metaKey) && screen.keys[key];
  if (!work) return;
  event.preventDefault();
  // A key that is held down may move about, but may not label one page after another.
  if (!event.repeat || key.startsWith("Arrow")) act(() => work(event));
}

async function signIn(name) {
  person.name = name;
  const session = await get("session");
  Object.assign(person, { name: session.who, workspace: session.path });
  localStorage.setItem("who", person.name);
  document.getElementById("who").textContent = person.name;
  Object.assign(document.getElementById("workspace"), { textContent: session.workspace, title: session.path });
  keepSteps();
  welcome.close();
  await show();
}

function askName() {
  welcome.querySelector("input").value = person.name;
  welcome.showModal();
}

welcome.addEventListener("submit", (event) => {
  event.preventDefault();
  occupy(() => signIn(event.target.who.value.trim()));
});
welcome.addEventListener("close", () => person.workspace || askName());
document.getElementById("who").addEventListener("click", askName);
document.getElementById("undo").addEventListener("click", () => act(undoLast));
document.querySelector("#alert button").addEventListener("click", dismiss);
addEventListener("keydown", onKey);
// After a click, Enter should do what the screen says and not press that button again.
addEventListener("click", (event) => event.detail && event.target.closest("button, a")?.blur());
addEventListener("hashchange", () => person.workspace && occupy(show));
addEventListener("unhandledrejection", (event) => complain(event.reason));

if (person.name) occupy(() => signIn(person.name));
else askName();

// Signing in, choosing the screen, and sending it the keys.

import {
  act,
  dismiss,
  dismissUnlessSaveFailed,
  lastWrite,
  message,
  runExclusively,
  showError,
  storeUndoSteps,
  undo,
} from "./actions.js";
import { fill, go, h, recall, remember } from "./dom.js";
import { fetchNews, pollNews } from "./news.js";
import { empty, link } from "./parts.js";
import { get, person } from "./server.js";
import agreement from "./screens/agreement.js";
import audits from "./screens/audits.js";
import coding from "./screens/coding.js";
import dataset from "./screens/dataset.js";
import discover from "./screens/discover.js";
import documentView from "./screens/document.js";
import documents from "./screens/documents.js";
import duplicates from "./screens/duplicates.js";
import exporting from "./screens/export.js";
import files, { addFiles } from "./screens/files.js";
import names from "./screens/names.js";
import overview from "./screens/overview.js";
import pages from "./screens/pages.js";
import people from "./screens/people.js";
import redactions from "./screens/redactions.js";
import regions from "./screens/regions.js";
import retrain from "./screens/retrain.js";
import search from "./screens/search.js";
import values from "./screens/values.js";

const SCREENS = new Map(
  Object.entries({
    agreement,
    audits,
    coding,
    dataset,
    discover,
    document: documentView,
    documents,
    duplicates,
    export: exporting,
    files,
    names,
    overview,
    pages,
    people,
    redactions,
    regions,
    retrain,
    search,
    values,
  }),
);
const LISTED_UNDER = { document: "documents", agreement: "coding", values: "dataset" };
const main = document.querySelector("main");
const welcome = document.getElementById("welcome");
let screen = { keys: {} };

/**
 * A screen is a function that fills `root`. It may set `keys`, and `revisit` to show a page after an undo.
 * If it sets `textBox`, every letter typed goes there.
 * Each visit has a root of its own, so that a late answer cannot draw over the next screen.
 */
async function show() {
  const [path, query] = location.hash.slice(2).split("?");
  const name = SCREENS.has(path) ? path : "overview";
  const root = h("div.screen", { class: name });
  screen = {
    root,
    params: Object.fromEntries(new URLSearchParams(query)),
    keys: {},
    reload: () => runExclusively(show),
  };
  for (const entry of document.querySelectorAll("nav a")) {
    entry.ariaCurrent = entry.hash === `#/${LISTED_UNDER[name] ?? name}` ? "page" : null;
    if (entry.ariaCurrent) document.title = `${entry.textContent} · unbinder`;
  }
  const visit = screen;
  dismissUnlessSaveFailed();
  fill(main, root).focus();
  try {
    await lastWrite();
    await Promise.all([SCREENS.get(name)(visit), fetchNews()]);
    if (root.isConnected) main.scrollTop = recall("scroll") ?? 0;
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
  if (document.querySelector("dialog[open]") || event.altKey) return;
  if (event.target.matches("input:not([type=checkbox]), select, textarea")) {
    if (key === "Escape") main.focus();
    return;
  }
  if ((key === "Enter" || key === " ") && event.target.matches("a, button, input")) return;
  if (screen.textBox && key.length === 1 && !event.ctrlKey && !event.metaKey) return screen.textBox.select();
  const work = key === "z" && !event.shiftKey ? undoLast : !(event.ctrlKey || event.metaKey) && screen.keys[key];
  if (!work) return;
  event.preventDefault();
  // A key that is held down may move about, but may not label one page after another.
  if (!event.repeat || key.startsWith("Arrow")) act(() => work(event));
}

async function signIn(name) {
  const session = await get("session", {}, { labeller: encodeURIComponent(name) });
  Object.assign(person, { name: session.who, workspace: session.path });
  localStorage.setItem("who", person.name);
  document.getElementById("who").textContent = person.name;
  Object.assign(document.getElementById("workspace"), { textContent: session.workspace, title: session.path });
  storeUndoSteps();
  welcome.close();
  await show();
}

function askName() {
  welcome.querySelector("input").value = person.name;
  fill(welcome.querySelector(".note"));
  welcome.showModal();
}

welcome.addEventListener("submit", (event) => {
  event.preventDefault();
  const failed = (error) => fill(welcome.querySelector(".note"), message(error.message));
  runExclusively(() => signIn(event.target.who.value.trim()).catch(failed));
});
welcome.addEventListener("close", () => person.workspace || askName());
document.getElementById("who").addEventListener("click", askName);
document.getElementById("undo").addEventListener("click", () => act(undoLast));
document.querySelector("#alert button").addEventListener("click", dismiss);
addEventListener("keydown", onKey);
// After a click, Enter should do what the screen says and not press that button again.
addEventListener("click", (event) => event.detail && event.target.closest("button, a")?.blur());
// The second half of a double-click would fall on the next item, which nobody has seen yet.
addEventListener(
  "click",
  (event) => {
    if (event.detail < 2 || !event.target.closest("button:not(.repeats)")) return;
    event.stopPropagation();
    event.preventDefault();
    event.target.closest("button").blur();
  },
  { capture: true },
);
addEventListener("overtaken", ({ detail }) => runExclusively(() => (screen.revisit ? screen.revisit(detail) : show())));
addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  if (!person.workspace) return;
  addFiles([...event.dataTransfer.files]);
  go("files");
});
main.addEventListener("scrollend", () => document.body.ariaBusy === "true" || remember({ scroll: main.scrollTop }));
addEventListener("hashchange", () => person.workspace && runExclusively(show));
addEventListener("unhandledrejection", (event) => showError(event.reason));

pollNews();
if (person.name) runExclusively(() => signIn(person.name));
else askName();

// Doing things one at a time, saying how they went, and undoing them.

import { ask } from "./ask.js";
import { fill, h, sentence } from "./dom.js";
import { person, post } from "./server.js";

const UNDO_DEPTH = 200;
const CONFLICT = 412;
const [saved, alert, undoButton] = ["saved", "alert", "undo"].map((id) => document.getElementById(id));
let acting = null;
let writing = null;

/** Messages put commands between backticks. */
export const message = (text) =>
  sentence(text)
    .split("`")
    .map((part, at) => (at % 2 ? h("code", part) : part));

export function showError(error) {
  if (error.answered) return;
  fill(alert.firstChild, error.heading && h("strong", error.heading, " "), message(error.message));
  alert.hidden = false;
}

export function dismiss() {
  alert.hidden = true;
}

/** Run `work` and show what it throws. `act` refuses to begin until it is over. */
export async function runExclusively(work) {
  const mine = (acting = Symbol());
  document.body.ariaBusy = true;
  try {
    await work();
  } catch (error) {
    showError(error);
  } finally {
    if (acting === mine) [acting, document.body.ariaBusy] = [null, false];
  }
}

/** A key pressed while the last is still at work is dropped: kept for later, it would label a page not yet seen. */
export function act(work) {
  if (acting) return;
  dismiss();
  runExclusively(work);
}

function showSaveState(text, state) {
  saved.textContent = text;
  saved.className = state;
}

async function write(verb, what, path, body, headers) {
  showSaveState("Saving…", "saving");
  try {
    return await (writing = post(path, body, headers));
  } catch (error) {
    // With no reply, the write may have been made all the same.
    const heading = error.status ? `Not ${verb}` : `Perhaps not ${verb}`;
    showSaveState(`${heading}: ${what}`, "failed");
    throw Object.assign(error, { heading: `${heading}.` });
  }
}

/** If the person lets the other answer stand, the screen is told to show it. */
async function askWhoseAnswerStands(conflict, what, page) {
  const text = `${sentence(conflict.message)}. If you save yours, they are told, and theirs stays in the history.`;
  if (await ask("Someone else has answered", text, { mine: "Save mine" }, "Keep theirs")) return;
  showSaveState(`Theirs is kept, in place of: ${what}`, "");
  dispatchEvent(new CustomEvent("overtaken", { detail: page }));
  throw Object.assign(conflict, { answered: true });
}

/** Resolves once the last write is over, so that the next screen shows what it stored. */
export const lastWrite = () => Promise.allSettled([writing]);

/** A failed save stays on show from one screen to the next. */
export const dismissUnlessSaveFailed = () => saved.className === "failed" || dismiss();

const historyKey = () => `undo ${person.workspace} ${person.name}`;
const steps = () => JSON.parse(sessionStorage.getItem(historyKey())) ?? [];

export function storeUndoSteps(undoSteps = steps()) {
  sessionStorage.setItem(historyKey(), JSON.stringify(undoSteps.slice(-UNDO_DEPTH)));
  undoButton.disabled = !undoSteps.length;
  undoButton.title = undoSteps.at(-1)?.what ?? "";
}

const undoChange = (reply) => reply.stored > 0 && [`undo/${reply.id}`];

/**
 * Store something. The server answers once it is on disk, and only then is it shown as saved.
 * `reverse` turns the reply into the request that undoes it, and `page` is where to go back to.
 * An undo that `expires` may come to be refused for good, and is then dropped so that earlier ones can be reached.
 * `seen` is the newest change when the item was fetched: the server refuses to replace a later one unasked.
 */
export async function save(path, body, { what, page, seen, reverse = undoChange, expires }) {
  const reply = await write("saved", what, path, body, seen === undefined ? {} : { seen }).catch(async (error) => {
    if (error.status !== CONFLICT) throw error;
    await askWhoseAnswerStands(error, what, page);
    return write("saved", what, path, Array.isArray(body) ? body : { ...body, was: null });
  });
  storeUndoSteps([
    ...steps(),
    { what, page, expires, stored: reply.stored, screen: location.hash, request: reverse(reply) },
  ]);
  showSaveState(`Saved: ${what}`, "saved");
  return reply;
}

function outcome(step, reply) {
  if (!step.request) return "Nothing to undo, as this changed nothing";
  if (reply.stored === 0) return "Kept, as it has been labelled again since";
  return reply.stored < step.stored ? "Undone, except where it has been labelled again since" : "Undone";
}

/** Returns the step that was undone, if there was one. */
export async function undo() {
  const step = steps().at(-1);
  if (!step) return null;
  const drop = () => storeUndoSteps(steps().slice(0, -1));
  const dropIfExpired = (error) => {
    if (step.expires && error.refused) drop();
    throw error;
  };
  const reply = step.request && (await write("undone", step.what, ...step.request).catch(dropIfExpired));
  drop();
  showSaveState(`${outcome(step, reply)}: ${step.what}`, "");
  return step;
}

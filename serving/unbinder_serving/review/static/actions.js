// Doing things one at a time, saying how they went, and undoing them.

import { fill, h, sentence } from "./dom.js";
import { person, post } from "./server.js";

const UNDO_DEPTH = 200;
const [saved, alert, undoButton] = ["saved", "alert", "undo"].map((id) => document.getElementById(id));
let acting = null;
let writing = null;

/** Messages put commands between backticks. */
export const message = (text) =>
  sentence(text)
    .split("`")
    .map((part, at) => (at % 2 ? h("code", part) : part));

export function complain(error) {
  fill(alert.firstChild, error.heading && h("strong", error.heading, " "), message(error.message));
  alert.hidden = false;
}

export function dismiss() {
  alert.hidden = true;
}

/** Run `work` and show what it throws. `act` refuses to begin until it is over. */
export async function occupy(work) {
  const mine = (acting = Symbol());
  document.body.ariaBusy = true;
  try {
    await work();
  } catch (error) {
    complain(error);
  } finally {
    if (acting === mine) [acting, document.body.ariaBusy] = [null, false];
  }
}

/** A key pressed while the last is still at work is dropped: kept for later, it would label a page not yet seen. */
export function act(work) {
  if (acting) return;
  dismiss();
  occupy(work);
}

function tell(text, state) {
  saved.textContent = text;
  saved.className = state;
}

async function write(heading, what, path, body) {
  tell("Saving…", "saving");
  try {
    return await (writing = post(path, body));
  } catch (error) {
    tell(`${heading}: ${what}`, "failed");
    throw Object.assign(error, { heading: `${heading}.` });
  }
}

/** Resolves once the last write is over, so that the next screen shows what it stored. */
export const written = () => Promise.allSettled([writing]);

/** A failed save stays on show from one screen to the next. */
export const dismissUnlessUnsaved = () => saved.className === "failed" || dismiss();

const historyKey = () => `undo ${person.workspace} ${person.name}`;
const steps = () => JSON.parse(sessionStorage.getItem(historyKey())) ?? [];

export function keepSteps(kept = steps()) {
  sessionStorage.setItem(historyKey(), JSON.stringify(kept.slice(-UNDO_DEPTH)));
  undoButton.disabled = !kept.length;
  undoButton.title = kept.at(-1)?.what ?? "";
}

const undoChange = (reply) => reply.stored > 0 && [`undo/${reply.id}`];

/**
 * Store something. The server answers once it is on disk, and only then is it shown as saved.
 * `reverse` turns the reply into the request that undoes it, and `page` is where to go back to.
 * An undo that `expires` may come to be refused for good, and is then dropped so that earlier ones can be reached.
 */
export async function save(path, body, { what, page, reverse = undoChange, expires }) {
  const reply = await write("Not saved", what, path, body);
  keepSteps([...steps(), { what, page, expires, screen: location.hash, request: reverse(reply) }]);
  tell(`Saved: ${what}`, "saved");
  return reply;
}

/** Returns the step that was undone, if there was one. */
export async function undo() {
  const step = steps().at(-1);
  if (!step) return null;
  const drop = () => keepSteps(steps().slice(0, -1));
  const dropIfExpired = (error) => {
    if (step.expires && error.refused) drop();
    throw error;
  };
  const reply = step.request && (await write("Not undone", step.what, ...step.request).catch(dropIfExpired));
  drop();
  tell(reply.stored === 0 ? `Kept, as it has been labelled again since: ${step.what}` : `Undone: ${step.what}`, "");
  return step;
}

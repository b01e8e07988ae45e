// Long work on the server, as lists of steps that keep themselves up to date.

import { message } from "./actions.js";
import { fill, h, number } from "./dom.js";
import { fetchNews, news, onNews, startJob, unfinished } from "./news.js";
import { button } from "./parts.js";
import { MODELS } from "./scores.js";
import { post } from "./server.js";

const TASKS = {
  read: () => "Read the files",
  forget: (file) => `Remove ${file}`,
  unforget: (file) => `Add ${file} again`,
  discover: () => "Group pages that look and read alike",
  train: (kind) => `Learn ${MODELS[kind].toLowerCase()}`,
  revert: (kind) => `Go back to the previous model of ${MODELS[kind].toLowerCase()}`,
  restore: () => "Put the earlier models back",
  apply: () => "Apply the labels and models to the whole collection",
  export: (format) => `Export as ${format.toUpperCase()}`,
  report: () => "Write the report",
};
const STATES = { waiting: "Waiting", running: "Working…", done: "Done", failed: "Not done", stopped: "Stopped" };

function stepsOf(job) {
  const { activity, done, total } = job.progress ?? {};
  return job.steps.map(({ task, subject, state, notes }, at) => {
    const saidBefore = job.steps.slice(0, at).flatMap((earlier) => earlier.notes);
    const fresh = state === "failed" ? notes.slice(-1) : notes.filter((note) => !saidBefore.includes(note));
    const takenBack = task === "train" && state === "done" && job.steps.at(-1).task === "restore";
    return h(
      "li",
      { class: takenBack ? "stopped" : state },
      h("div.row.spread", h("span", TASKS[task](subject)), h("span.state", takenBack ? "Taken back" : STATES[state])),
      state === "running" && h("progress", total > 1 ? { value: done, max: total } : {}),
      state === "running" && h("p.muted", activity || "Starting", total > 1 && `: ${number(done)} of ${number(total)}`),
      fresh.map((note) => h("p.note", message(note))),
    );
  });
}

/** Shows the jobs that are not over, and the last one that is, if one of its steps `matters`. */
export function jobPanel(matters, results = () => null) {
  const element = h("div.stack");
  const cards = new Map();

  function card(job) {
    const stop = () => post(`jobs/${job.id}/stop`).then(fetchNews);
    const title = h("h2", unfinished(job) ? `Started by ${job.who}` : `Last run, by ${job.who}`);
    const tools = unfinished(job) ? job.stoppable && button("Stop", stop) : job.state === "done" && results(job);
    const advice = unfinished(job) && h("p.muted", "You can leave this screen meanwhile.");
    return h("section.card.job", h("div.row.spread", title, tools), h("ol"), advice, job.reason && message(job.reason));
  }

  function draw() {
    const last = news.jobs.findLast((job) => job.steps.some(matters));
    const shown = news.jobs.filter((job) => unfinished(job) || job === last);
    // A card is left in place between updates, so that a click on its button is never lost.
    const drawn = shown.map((job) => {
      const key = [job.id, unfinished(job), job.stoppable].join();
      if (!cards.has(key)) cards.set(key, card(job));
      fill(cards.get(key).querySelector("ol"), stepsOf(job));
      return cards.get(key);
    });
    if (drawn.length !== element.children.length || drawn.some((each) => each.parentNode !== element)) {
      fill(element, drawn);
    }
  }

  onNews(element, draw);
  draw();
  return element;
}

/** Says so when what the screen shows does not yet follow from the newest labels. */
export function waitingNote() {
  const text = h("span");
  const apply = button("Apply now", () => startJob("apply"));
  const element = h("div.note.waiting.row.spread", text, apply);
  function draw() {
    apply.hidden = news.jobs.some(unfinished);
    element.hidden = !news.waiting;
    text.textContent = apply.hidden
      ? "The newest labels are yet to be applied."
      : "The newest labels are waiting to be applied.";
  }
  onNews(element, draw);
  draw();
  return element;
}

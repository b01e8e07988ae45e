// Long work on the server, as a list of steps that keeps itself up to date.

import { complain, message } from "./actions.js";
import { fill, h, number } from "./dom.js";
import { button } from "./parts.js";
import { get, post } from "./server.js";

const POLL_MILLISECONDS = 500;
const TASKS = {
  discover: "Group pages that look and read alike",
  pages: "Learn page types and where documents start",
  regions: "Learn regions",
  codes: "Learn codes",
  apply: "Apply the labels and models to the whole collection",
};
const STATES = { waiting: "Waiting", running: "Working…", done: "Done", failed: "Not done", stopped: "Stopped" };

function step({ task, state, activity, done, total, notes }, at, steps) {
  const saidBefore = steps.slice(0, at).flatMap((earlier) => earlier.notes);
  const news = state === "failed" ? notes.slice(-1) : notes.filter((note) => !saidBefore.includes(note));
  const counted = total > 1 ? { value: done, max: total } : {};
  return h(
    "li",
    { class: state },
    h("div.row.spread", h("span", TASKS[task]), h("span.state", STATES[state])),
    state === "running" && h("progress", counted),
    state === "running" && h("p.muted", activity || "Starting", total > 1 && `: ${number(done)} of ${number(total)}`),
    news.map((note) => h("p.note", message(note))),
  );
}

export class JobPanel {
  /** A job that is over stays on show if one of its steps `matters`. `changed` is told when a job begins or ends. */
  constructor(matters, changed) {
    Object.assign(this, { matters, changed, running: false, steps: h("ol") });
    this.element = h("section.card.job", { hidden: true });
  }

  async start(tasks) {
    this.show(await post("job", { tasks }));
  }

  async refresh() {
    this.show(await get("job"));
  }

  show(job) {
    this.element.hidden = !job.running && !job.steps.some(this.matters);
    fill(this.steps, job.steps.map(step));
    // The button is left in place between updates, so that a click on it is never lost.
    if (!this.element.firstChild || job.running !== this.running) {
      const title = h("h2", job.running ? `Started by ${job.who}` : `Last run, by ${job.who}`);
      const advice = job.running && h("p.muted", "You can leave this screen and go on labelling.");
      fill(
        this.element,
        h("div.row.spread", title, job.running && button("Stop", () => post("job/stop"))),
        this.steps,
        advice,
      );
    }
    if (job.running !== this.running) this.changed((this.running = job.running));
    clearTimeout(this.timer);
    if (job.running) {
      this.timer = setTimeout(() => this.element.isConnected && this.refresh().catch(complain), POLL_MILLISECONDS);
    }
  }
}

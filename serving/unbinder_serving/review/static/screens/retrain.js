// Training the models again, and going back to an earlier one.

import { showError } from "../actions.js";
import { ask } from "../ask.js";
import { address, fill, h, plural } from "../dom.js";
import { jobPanel } from "../job.js";
import { news, onNews, startJob, unfinished } from "../news.js";
import { button, heading } from "../parts.js";
import { MODELS, scores } from "../scores.js";
import { get } from "../server.js";

// For each model: the kind of label it learns from, what to call one, and where they are given.
const TRAINING = {
  pages: ["page", "labelled page", "pages", "Label about four whole documents of each type."],
  regions: ["region", "labelled region", "regions", "Mark and finish pages of at least two documents."],
  codes: ["code", "narrative coding", "coding", "Code narratives until each code has five or more."],
  values: ["value", "given value", "dataset", "In the dataset, point at a new column's value on a few documents."],
};

export default async function retrain({ root }) {
  const first = await get("training");
  const wanted = new Set(Object.keys(TRAINING).filter((kind) => first.labels[TRAINING[kind][0]]));
  const cards = h("div.columns");
  const start = button("", () => startJob("training", { kinds: [...wanted] }), { class: "primary" });
  const learning = () => news.jobs.some((job) => unfinished(job) && job.steps.some(({ task }) => task === "apply"));

  async function revert(kind, version) {
    const text =
      "The newest model is deleted, and the one before it is applied to the collection. Labels are not touched.";
    if (await ask("Go back to the previous model?", text, { back: "Go back" }))
      await startJob("training/revert", { kind, version });
  }

  const nameButton = () => fill(start, wanted.size ? "Retrain and apply" : "Apply labels without training");

  function card(kind, { labels, models }) {
    const [label, noun, screen, advice] = TRAINING[kind];
    const onchange = (event) => {
      wanted[event.target.checked ? "add" : "delete"](kind);
      nameButton();
    };
    const box = h("input", { type: "checkbox", checked: wanted.has(kind), disabled: !labels[label], onchange });
    return h(
      "section.card",
      { "aria-label": MODELS[kind] },
      h(
        "div.row.spread",
        h("label.row", box, h("h2", MODELS[kind])),
        h("a.small", { href: address(screen) }, plural(labels[label] ?? 0, noun)),
      ),
      models[kind] ? scores(models[kind]) : h("p.muted", `Not trained yet. ${advice}`),
      models[kind]?.before &&
        h(
          "div.row",
          button("Go back to the previous model", () => revert(kind, models[kind].version)),
        ),
    );
  }

  function draw(state) {
    fill(
      cards,
      Object.keys(TRAINING).map((kind) => card(kind, state)),
    );
  }

  draw(first);
  nameButton();
  const lede =
    "Learn from everyone's labels, then apply them to the whole collection. A person's label always outranks the model.";
  const caution =
    "Scores are measured on your own labels, so with few labels they are rough, and they can fall as you label harder pages. A random audit is the fair test of a count.";
  fill(
    root,
    heading("Retrain", lede, start),
    jobPanel(({ task }) => task === "train" || task === "revert"),
    cards,
    h("p.muted.small", caution),
  );
  start.disabled = learning();
  onNews(root, (ended) => {
    start.disabled = learning();
    if (ended) get("training").then(draw, showError);
  });
}

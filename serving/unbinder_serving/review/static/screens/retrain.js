import { complain } from "../actions.js";
import { address, fill, h, plural } from "../dom.js";
import { JobPanel } from "../job.js";
import { button, heading } from "../parts.js";
import { MODELS, scores } from "../scores.js";
import { get } from "../server.js";

// For each model: the kind of label it learns from, what to call one, and where they are given.
const LESSONS = {
  pages: ["page", "labelled page", "pages", "Label about four whole documents of each type."],
  regions: ["region", "labelled region", "regions", "Mark and finish pages of at least two documents."],
  codes: ["code", "narrative coding", "coding", "Code narratives until each code has five or more."],
};

export default async function retrain({ root }) {
  const first = await get("training");
  const wanted = new Set(Object.keys(LESSONS).filter((kind) => first.labels[LESSONS[kind][0]]));
  const cards = h("div.columns");
  const start = button("", () => job.start([...wanted, "apply"]), { class: "primary" });
  const job = new JobPanel(
    ({ task }) => task === "apply",
    (running) => {
      start.disabled = running;
      if (!running) get("training").then(draw, complain);
    },
  );
  const nameButton = () => fill(start, wanted.size ? "Retrain and apply" : "Apply labels without training");

  function card(kind, { labels, models }) {
    const [label, noun, screen, advice] = LESSONS[kind];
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
    );
  }

  function draw(state) {
    fill(
      cards,
      Object.keys(LESSONS).map((kind) => card(kind, state)),
    );
  }

  draw(first);
  nameButton();
  const lede =
    "Learn from everyone's labels, then apply them to the whole collection. A person's label always outranks the model.";
  const caution =
    "Scores are measured on your own labels, so with few labels they are rough, and they can fall as you label harder pages. A random audit is the fair test of a count.";
  fill(root, heading("Retrain", lede, start), job.element, cards, h("p.muted.small", caution));
  await job.refresh();
}

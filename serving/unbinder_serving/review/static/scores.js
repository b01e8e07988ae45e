// A model's scores in plain words, beside those of the model before it.

import { h, percent, sentence } from "./dom.js";
import { table } from "./parts.js";

export const MODELS = { pages: "Page types", regions: "Regions", codes: "Codes", values: "Taught columns" };

const MEASURES = {
  "type accuracy": "Pages given the right type",
  "pages not unknown": "Pages recognised as a known type",
  "front page F1": "Document starts found (F1)",
  "documents with every page right": "Documents with every page right",
  label_f1: "Text given the right label (F1)",
  macro_f1: "The same, each label counted equally",
  region_f1: "Whole regions found (F1)",
  link_f1: "Keys linked to their values (F1)",
  "micro F1": "Codes given rightly (F1)",
  "macro F1": "The same, each code counted equally",
  "mean average precision": "Likeliest narratives ranked first",
};

function change(now, before) {
  const points = Math.round(now * 100) - Math.round(before * 100);
  return points ? h("span", { class: points > 0 ? "better" : "worse" }, points > 0 ? `+${points}` : `−${-points}`) : "";
}

export function scores({ now, before }) {
  if (!now) return h("p.muted", "This model has no record of its scores.");
  const rows = Object.entries(now.scores).map(([measure, score]) => {
    const name = MEASURES[measure] ?? sentence(measure);
    const old = before?.scores[measure];
    if (!before) return [name, percent(score)];
    return old === undefined
      ? [name, "–", percent(score), ""]
      : [name, percent(old), percent(score), change(score, old)];
  });
  const when = new Date(now.trained).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  return h(
    "div.scores",
    rows.length > 0 && table(before ? ["", "Before", "Now", ""] : ["", "Score"], rows),
    h("p.muted.small", `Trained ${when}. ${now.method}`),
  );
}

// Renaming and merging types, region labels and codes.

import { save } from "../actions.js";
import { ask } from "../ask.js";
import { fill, h, plainName, plural } from "../dom.js";
import { jobPanel } from "../job.js";
import { fetchNews } from "../news.js";
import { datalist, empty, heading, link, submitting } from "../parts.js";
import { get } from "../server.js";

const KINDS = { type: ["Page types", "page"], label: ["Region labels", "region"], code: ["Codes", "coding"] };

export default async function names({ root, reload }) {
  const inUse = await get("names");

  async function rename(kind, old, name) {
    if (!name || name === old) return;
    const other = inUse[kind].find(([each]) => each !== old && plainName(each) === plainName(name))?.[0];
    const text = `Everything that anyone labelled “${old}” becomes “${other}”.`;
    if (other && !(await ask(`Merge “${old}” into “${other}”?`, text, { merge: "Merge them" }))) return;
    await save(`names/${kind}`, { old, name }, { what: `${old} is now ${other ?? name}` });
    await fetchNews();
    await reload();
  }

  function row(kind, [old, count]) {
    const input = h("input", {
      value: old,
      maxlength: 200,
      "aria-label": `New name for ${old}`,
      list: `${kind}-names`,
    });
    const onsubmit = submitting(() => rename(kind, old, input.value.trim()));
    return h("form.row", { onsubmit }, input, h("span.count", plural(count, KINDS[kind][1])), h("button", "Rename"));
  }

  const card = (kind) =>
    h(
      "section.card",
      h("h2", KINDS[kind][0]),
      inUse[kind].map((entry) => row(kind, entry)),
      datalist(
        `${kind}-names`,
        inUse[kind].map(([name]) => name),
      ),
    );
  const cards = Object.keys(KINDS)
    .filter((kind) => inUse[kind].length)
    .map(card);
  const lede = "Give a name that is already in use to merge the two. A model that knows the old name is trained again.";
  const none = empty("Nothing is named yet", "Types, labels and codes are listed here.", link("Label pages", "pages"));
  fill(
    root,
    heading("Rename or merge", lede),
    jobPanel(() => false),
    cards.length ? cards : none,
  );
}

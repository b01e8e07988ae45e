// Giving codes to each document's narrative, and settling coders' differences.

import { save } from "../actions.js";
import { address, fill, h, number, pageFromKey, pageKey, plainName, samePage } from "../dom.js";
import { Palette } from "../palette.js";
import { button, empty, fileAnd, keyButtons, link, nothingRead, queueMenu, typeName } from "../parts.js";
import { Queue } from "../queue.js";
import { get } from "../server.js";
import { PageView } from "../page-view.js";

function queues({ audits, types }, params) {
  const drawn = audits.filter(({ unit }) => unit === "documents");
  const choices = drawn.map(({ id, size }) => [{ audit: id }, `Random audit ${id} (${number(size)} documents)`]);
  const typed = types.map((type) => [{ type }, `Narratives of: ${typeName(type)}`]);
  return queueMenu(
    "coding",
    [
      [{}, "Most useful narratives"],
      ...(params.page ? [[params, "One document"]] : []),
      ...typed,
      ...choices,
      [{ mine: 1 }, "Those I have coded, newest first"],
      [{ differences: 1 }, "Differences to settle"],
    ],
    params,
  );
}

const paragraph = ({ text }) =>
  h(
    "p",
    text.split("[REDACTED]").map((part, at) => [at > 0 && h("span.redacted", "redacted"), part]),
  );

function coders(answers) {
  const everyone = (code) => answers.every(([, codes]) => codes.includes(code));
  const chips = (codes) => codes.map((code) => h("span.chip", { class: !everyone(code) && "disputed" }, code));
  const row = ([name, codes]) =>
    h("div", h("dt", name), h("dd", codes.length ? chips(codes) : h("em.muted", "None apply")));
  return [h("h2", "The coders said"), h("dl.coders", answers.map(row))];
}

export default async function coding(screen) {
  const { root, params } = screen;
  const settling = Boolean(params.differences);
  const queue = new Queue("queues/coding", params.page ? null : params);
  const palette = new Palette("code", toggle);
  const title = h("div.title");
  const reading = h("div.reading");
  const said = h("div.stack");
  const finishing = h("div.stack");
  const available = await get("queues");
  if (!available.read) return void fill(root, nothingRead());
  const agreement = h("a", { href: address("agreement") }, "Agreement between coders");
  const question = h("h2", settling ? "What is the agreed answer?" : "Which codes apply?");
  const guide = keyButtons(screen, { Backspace: "Last one seen", n: "Skip" });
  const panel = h(
    "aside.panel",
    queues(available, params),
    said,
    question,
    palette.element,
    finishing,
    agreement,
    guide,
  );
  const visited = [];
  let page, view, chosen;

  function showCodes() {
    const entries = view.codebook.map(({ name, documents, description }) => [name, documents, description]);
    const fresh = [...chosen].filter((code) => !entries.some(([name]) => name === code)).map((code) => [code]);
    palette.show([...entries, ...fresh], { pressed: [...chosen] });
    fill(
      finishing,
      palette.empty &&
        h("p.muted", "Press T to name your first code, such as “forced entry”. A narrative can have several."),
      button(settling ? "Settle with these codes" : "Save these codes", saveChosen, {
        key: "Enter",
        class: "primary",
      }),
      button("None apply", () => store([]), { key: "X" }),
    );
  }

  const spelt = (typed) => palette.names.find((name) => name && plainName(name) === plainName(typed)) ?? typed;

  function toggle(typed) {
    if (!view) return;
    const code = spelt(typed);
    if (!chosen.delete(code)) chosen.add(code);
    showCodes();
  }

  function finish() {
    view = null;
    const menu = queues(available, params);
    const skipped = queue.end(screen, menu);
    if (skipped) return skipped;
    if (params.page) return empty("That document is coded", "", link("Code others", "coding", {}, "primary"));
    if (params.mine) return empty("No more that you have coded", "Those you code can be reopened here.", menu);
    if (settling)
      return empty(
        "No differences to settle",
        "When two coders disagree about a narrative, it waits here.",
        menu,
        link("See the agreement", "agreement"),
      );
    if (!queue.firstReply.narratives_found)
      return empty(
        "Narratives have not been gathered yet",
        "Open Retrain and apply the labels to the collection. That finds each document's narrative.",
        link("Retrain", "retrain", {}, "primary"),
      );
    return empty(
      "Nothing left to code",
      "Every narrative in this queue is coded or open on someone else's screen. If some were missed, label them as regions named “narrative” and retrain.",
      menu,
      link("See the agreement", "agreement"),
    );
  }

  async function open(first) {
    if (!first) return void fill(root, finish());
    view = await get(`pages/${pageKey(first)}/coding`, { settling });
    queue.seek((page = first));
    visited.push(page);
    chosen = new Set(view.chosen);
    const here = view.passages.filter((passage) => samePage(passage.page, view.this.page));
    const pageView = new PageView(view.this).draw((canvas) =>
      here.map(({ box }) => canvas.box(box, ["given", "hue-0"])),
    );
    const whole = address("document", { id: view.docid, page: pageKey(view.this.page) });
    fill(title, h("h1", fileAnd(view.this.file, `from page ${number(page[1])}`)), h("span.muted", typeName(view.type)));
    fill(
      reading,
      h(
        "article.narrative",
        view.passages.length ? view.passages.map(paragraph) : h("p.muted", "No narrative was found in this document."),
      ),
      h("a.source", { href: whole, target: "_blank" }, pageView.element, "Open the whole document"),
    ).scrollTo(0, 0);
    fill(
      said,
      settling && coders(view.coders),
      view.coded && h("p.note", "You have coded this one. Saving replaces your answer."),
    );
    if (!panel.isConnected) fill(root, h("div.work-area", title, reading), panel);
    showCodes();
  }

  async function store(codes) {
    const what = `${settling ? "settled as" : "coded"} ${codes.join(", ") || "none"}`;
    await save(`pages/${pageKey(page)}/coding`, { codes, settles: settling }, { what, page, seen: view.this.seen });
    palette.takeTyped();
    await open(await queue.nextItem());
  }

  function saveChosen() {
    const typed = palette.takeTyped();
    if (typed) chosen.add(spelt(typed));
    showCodes();
    if (!chosen.size) throw new Error("Choose a code first, or press X if none apply.");
    return store([...chosen]);
  }

  screen.revisit = open;
  screen.keys = {
    ...palette.keys,
    Enter: () => view && saveChosen(),
    x: () => view && store([]),
    n: async () => view && open(await (params.mine ? queue.nextItem() : queue.skip())),
    Backspace: () => visited.length > (view ? 1 : 0) && open(visited.splice(view ? -2 : -1)[0]),
  };
  await open(await queue.begin(params.page && pageFromKey(params.page)));
}

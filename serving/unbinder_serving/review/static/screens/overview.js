// The collection at a glance, and what to do next.

import { message } from "../actions.js";
import { address, fill, h, number, plural, sized } from "../dom.js";
import { waitingNote } from "../job.js";
import { onNews } from "../news.js";
import { heading, link, nothingRead, pager, table, typeName } from "../parts.js";
import { MODELS, scores } from "../scores.js";
import { get } from "../server.js";

const REFRESH_MILLISECONDS = 4000;
const PAGES_BEFORE_TRAINING = 20;

function nextStep({ labels, models, discovered, documents }) {
  if (!labels.page && !discovered) {
    return [
      "See what is in the pile",
      "Group the pages that look and read alike, and name the groups you recognise.",
      link("Discover", "discover", {}, "primary"),
    ];
  }
  if (!models.pages && (labels.page ?? 0) < PAGES_BEFORE_TRAINING) {
    return [
      "Label a few documents",
      "About four of each type is enough to start. It takes a key press a page.",
      link("Label pages", "pages", {}, "primary"),
    ];
  }
  if (!models.pages) {
    return [
      "Let it learn from your labels",
      "Training gives every page a type, and splits the files into documents.",
      link("Retrain", "retrain", {}, "primary"),
    ];
  }
  if (documents.some(([type]) => type === "unknown")) {
    return [
      "Some documents are like none you have labelled",
      "They may be of a type that nobody has named yet.",
      link("Look at them", "pages", { type: "unknown" }, "primary"),
    ];
  }
  return [
    "Check the model's work",
    "Label the pages it is least sure of, then retrain. Before you publish a count, label a random audit.",
    link("Label pages", "pages", { strategy: "uncertain" }, "primary"),
  ];
}

function ledgerCard({ ledger, pending }) {
  const parts = [
    ["ok", ledger.ok, "read"],
    ["blank", ledger.blank, "blank"],
    ["failed", ledger.failed, "failed"],
  ];
  if (pending) parts.push(["pending", pending, "not yet read"]);
  const odd = [
    [ledger.failed_files, "failed"],
    [ledger.skipped_files, "skipped"],
    [ledger.duplicate_files, "duplicate"],
  ];
  const files = odd.filter(([count]) => count).map(([count, what]) => `${number(count)} ${what}`);
  return h(
    "section.card.ledger",
    h("h2", "Every page accounted for"),
    h(
      "div.sum",
      h("p", h("strong", number(ledger.pages)), "pages in"),
      parts.map(([name, count, text], at) => [
        h("span", at ? "+" : "="),
        h("p", { class: count && name }, h("strong", number(count)), text),
      ]),
    ),
    h(
      "div.bar",
      parts.map(([name, count]) => count > 0 && sized(h("span", { class: name }), "flex-grow", count)),
    ),
    h(
      "p.muted",
      `From ${plural(ledger.files, "file")}${files.length ? ` (${files.join(", ")})` : ""}. `,
      ledger.covered_text > 0 &&
        `On ${plural(ledger.covered_text, "page")} the file holds text that it covers up. That is kept out of all you see and export.`,
    ),
  );
}

function typesCard({ documents, pages, labelled_pages }) {
  const [counts, typed, labelled] = [documents, pages, labelled_pages].map((entries) => new Map(entries));
  const most = Math.max(1, ...counts.values());
  const rows = [...new Set([...counts.keys(), ...labelled.keys()])].map((type) => [
    counts.has(type) ? h("a", { href: address("documents", { type }) }, typeName(type)) : type,
    sized(h("span.share"), "width", `${(100 * (counts.get(type) ?? 0)) / most}%`),
    number(counts.get(type) ?? 0),
    number(typed.get(type) ?? 0),
    type === "unknown" ? "" : number(labelled.get(type) ?? 0),
  ]);
  const none = h("p.muted", "A file is split into documents once all its pages have been read.");
  return h(
    "section.card.types",
    h("h2", "Documents by type"),
    rows.length ? table(["Type", "", "Documents", "Pages", "Labelled"], rows) : none,
  );
}

function labelsCard({ labels }) {
  const rows = [
    ["page", "Pages", "pages"],
    ["region", "Regions", "regions"],
    ["link", "Key-value links", "regions"],
    ["code", "Narrative codings", "coding"],
    ["value", "Values", "dataset"],
    ["redaction", "Redactions", "redactions"],
  ];
  const tally = ([kind, text, screen]) =>
    h("a", { href: address(screen) }, h("strong", number(labels[kind] ?? 0)), text);
  const card = h("section.card", h("h2", "Labelled by people"), h("div.tallies", rows.map(tally)));
  if (labels.region) {
    const note = (text, fault, action) => h("p.note", text, h("a", { href: address("regions", { fault }) }, action));
    get("regions/faults").then(({ misfits, unfinished }) => {
      if (misfits)
        card.append(
          note(`Region labels on ${plural(misfits, "page")} no longer fit any words. `, "misfits", "Review them"),
        );
      if (unfinished)
        card.append(
          note(`Regions are begun and not finished on ${plural(unfinished, "page")}. `, "unfinished", "Finish them"),
        );
    });
  }
  return card;
}

async function failuresCard(card, offset = 0) {
  const { total, step, failures } = await get("failures", { offset });
  const rows = failures.map(({ file, page, status, reason }) => [
    file,
    page ? `Page ${number(page)}` : `File ${status}`,
    message(reason ?? ""),
  ]);
  card.hidden = !total;
  return fill(
    card,
    h("h2", "Not read"),
    table(["File", "What", "Why"], rows),
    pager(total, step, offset, (to) => failuresCard(card, to)),
  );
}

export default async function overview({ root }) {
  const failures = h("section.card.failures");
  const waiting = waitingNote();
  let shown = "";
  let due = 0;

  /** It is drawn again only when something has changed, so that the screen holds still. */
  async function update() {
    due = Date.now() + REFRESH_MILLISECONDS;
    const state = await get("overview");
    if (JSON.stringify(state) === shown) return;
    await failuresCard(failures);
    shown = JSON.stringify(state);
    draw(state);
  }

  function draw(state) {
    const [title, text, action] = nextStep(state);
    const models = Object.entries(state.models).map(([kind, model]) =>
      h("section.card", h("h2", `Model: ${MODELS[kind].toLowerCase()}`), scores(model)),
    );
    fill(
      root,
      heading("Overview"),
      waiting,
      state.ledger.ok ? h("section.card.next", h("div", h("h2", title), h("p", text)), action) : nothingRead(),
      state.ledger.files > 0 && [ledgerCard(state), failures],
      state.ledger.ok > 0 && h("div.columns", typesCard(state), labelsCard(state), models),
    );
  }

  await update();
  // The sidebar says when the server is not answering.
  onNews(root, (ended) => (ended || Date.now() > due) && update().catch(() => {}));
}

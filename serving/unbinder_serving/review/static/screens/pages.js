// Giving pages their types, and saying where documents start.

import { act, save } from "../actions.js";
import { fill, go, h, number, pageFromKey, pageKey, plural, samePage, sure } from "../dom.js";
import { Palette } from "../palette.js";
import { TURNING, ZOOMING, button, empty, keyButtons, link, nothingRead, place, queueMenu } from "../parts.js";
import { fetchAhead } from "../pictures.js";
import { Queue } from "../queue.js";
import { get, post } from "../server.js";
import { PageView, viewable, viewer } from "../page-view.js";

const AUDIT_SIZE = 100;
const SOURCES = {
  model: "the model",
  cluster: "its group's name",
  rules: "your rules",
  document: "a label in this document",
};

function queues({ trained, audits }, params) {
  const choices = [[{}, "Most useful documents"]];
  if (trained) {
    choices.push(
      [{ strategy: "uncertain" }, "Pages it is least sure of"],
      [{ strategy: "rare" }, "Documents of rare types"],
    );
    choices.push([{ type: "unknown" }, "Documents like no known type"]);
  }
  if (params.cluster)
    choices.push([params, params.cluster < 0 ? "Pages in no group" : `Pages of group ${params.cluster}`]);
  if (params.page) choices.push([params, "Through the file, in order"]);
  for (const { id, size, unit } of audits)
    choices.push([{ audit: id }, `Random audit ${id} (${number(size)} ${unit})`]);
  return queueMenu("pages", [...choices, [{ audit: "new" }, "Draw a random audit…"]], params);
}

function newAudit() {
  const count = h("input", { type: "number", min: 1, max: 2000, value: AUDIT_SIZE, "aria-label": "Documents to draw" });
  const draw = async () => go("pages", { audit: (await post("audits", { count: Number(count.value) })).id });
  const why =
    "Label documents drawn at random, with no suggestions to lead you, and the report can correct the model's counts and give each a margin of error. Take them in order, and skip none.";
  return empty(
    "Draw a random audit",
    why,
    count,
    h("span", "documents"),
    button("Draw", draw, { class: "primary" }),
    link("Cancel", "pages"),
  );
}

function neighbour(described, title, key, open) {
  if (!described) return h("div.neighbour", h("p.edge", key === "←" ? "Start of the file" : "End of the file"));
  const { page_type, starts_document } = described.label ?? {};
  return h(
    "button.neighbour",
    { onclick: () => act(open), "aria-label": title },
    h("span.muted.small", key === "←" ? `← ${title}` : `${title} →`),
    new PageView(described, { aside: true }).element,
    h("span.small.said", page_type ? `✓ ${page_type}${starts_document ? ", first page" : ""}` : ""),
  );
}

export default async function pages(screen) {
  const { root, params } = screen;
  if (params.audit === "new") return void fill(root, newAudit());
  const blind = Boolean(params.audit);
  const unit = params.strategy === "uncertain" || params.cluster ? "pages" : "documents";
  const queue = new Queue("queues/pages", params.page ? null : { ...params, unit });
  const palette = new Palette("type", label);
  const pane = viewer();
  const title = h("div.title");
  const answers = h("div");
  const starting = h("div.starting");
  const available = await get("queues");
  if (!available.read) return void fill(root, nothingRead());
  const guide = keyButtons(screen, { ...TURNING, Backspace: "Last page seen", n: "Skip", ...ZOOMING });
  const panel = h(
    "aside.panel",
    queues(available, params),
    h("h2", "Does a document start here?"),
    starting,
    h("h2", "What type is it?"),
    answers,
    palette.element,
    guide,
  );
  const wholeDocuments = available.audits.some(({ id, unit }) => String(id) === params.audit && unit === "documents");
  const visited = [];
  let view, starts, suggested;
  let labelled = 0;

  function setStart(answer) {
    starts = answer;
    fill(
      starting,
      button("Starts", () => setStart(true), { key: "S", "aria-pressed": starts === true }),
      button("Continues", () => setStart(false), { key: "C", "aria-pressed": starts === false }),
    );
    pane.classList.toggle("starts", starts === true);
  }

  function showAnswers() {
    const { label: given } = view.this;
    const { source, confidence } = view.suggestion;
    const reason = `Suggested by ${SOURCES[source]}${confidence == null ? "" : `, ${sure(confidence)}`}`;
    const accept = (type, note, style) =>
      button([h("strong", type), h("small", note)], () => label(type), { key: "Enter", class: ["accept", style] });
    const advice = view.types.length
      ? "Nothing is suggested for this page. Press a type's number."
      : "Press T and name this kind of document, such as “invoice”. Each name then gets a number key.";
    if (!viewable(view.this)) fill(answers, h("p.muted", "A page that cannot be shown cannot be labelled."));
    else if (given?.page_type) fill(answers, accept(given.page_type, "Already labelled", "given"));
    else if (suggested) fill(answers, accept(suggested, reason));
    else
      fill(answers, h("p.muted.advice", blind ? "An audit shows no suggestions, so that it is a fair check." : advice));
    palette.show(view.types, { pressed: [given?.page_type], hinted: !given?.page_type && suggested });
  }

  async function open(page) {
    if (!page) return finish();
    view = await get(`pages/${pageKey(page)}`);
    visited.push(page);
    const at = queue.seek(page);
    suggested = blind ? "" : view.suggestion.page_type;
    const progress =
      !blind &&
      at >= 0 &&
      queue.pages.length > 1 &&
      `Page ${at + 1} of ${queue.pages.length} to label in this document`;
    const left = blind && `${number(queue.firstReply.left - queue.at)} left in the audit`;
    const outside = at < 0 && !params.page && !blind && "Outside the queue: N goes back to it";
    fill(title, h("h1", place(view.this)), h("span.muted", [progress || outside, left].filter(Boolean).join(" · ")));
    fill(
      pane,
      h(
        "div.spread-of-pages",
        neighbour(view.before, "Page before", "←", () => turn("before")),
        new PageView(view.this).element,
        neighbour(view.after, "Page after", "→", () => turn("after")),
      ),
    );
    if (!panel.isConnected) fill(root, h("div.work-area", title, pane), panel);
    setStart(view.this.label?.starts_document ?? (blind ? null : view.suggestion.starts_document));
    showAnswers();
    fetchAhead(at < 0 && view.after && viewable(view.after) ? [view.after.page] : queue.ahead(page));
  }

  function finish() {
    view = null;
    const retrain = link("Retrain", "retrain", {}, labelled ? "primary" : "");
    const nothing = "Its pages are all labelled, open on someone else's screen, or not read yet.";
    const heading = params.page ? "That was the end of the file" : "Nothing left in this queue";
    fill(
      root,
      queue.end(screen, queues(available, params)) ||
        empty(
          heading,
          labelled ? `You labelled ${plural(labelled, "page")}. Retrain to put them to use.` : nothing,
          queues(available, params),
          retrain,
        ),
    );
  }

  async function label(type) {
    if (!view) return;
    if (blind && starts === null) throw new Error("First press S if a document starts here, or C if it continues.");
    const { page } = view.this;
    const shown = blind ? {} : { suggested_type: suggested, suggested_start: view.suggestion.starts_document };
    const answer = { page, page_type: type, starts_document: starts, ...shown };
    await save("labels/pages", [answer], {
      what: `page ${page[1]} is ${type}${starts ? ", and starts a document" : ""}`,
      page,
      seen: view.this.seen,
    });
    labelled += 1;
    const at = queue.seek(page);
    // An audited document runs on until the person says that another starts.
    const onward = blind && wholeDocuments ? !starts || samePage(page, queue.item.first) : at < 0;
    const nextInItem = at >= 0 && queue.pages[at + 1];
    const nextInFile = onward && view.after?.page;
    await open(nextInItem || nextInFile || (await queue.nextItem()));
  }

  const turn = (side) => view?.[side] && open(view[side].page);
  const back = () => visited.length > (view ? 1 : 0) && open(visited.splice(view ? -2 : -1)[0]);
  const accepted = () => view && (view.this.label?.page_type || suggested);
  screen.revisit = open;
  screen.keys = {
    ...palette.keys,
    Enter: () => accepted() && label(accepted()),
    s: () => setStart(true),
    c: () => setStart(false),
    n: async () => (params.page ? go("pages") : view && open(await queue.skip())),
    ...pane.keys,
    ArrowLeft: () => turn("before"),
    ArrowRight: () => turn("after"),
    Backspace: back,
  };
  await open(await queue.begin(params.page && pageFromKey(params.page)));
}

// The grid of values, with a panel that corrects the chosen one.

import { act, save } from "../actions.js";
import { address, fill, go, h, number, pageKey, plural, recall, remember } from "../dom.js";
import { waitingNote } from "../job.js";
import { news, onNews, startJob } from "../news.js";
import { PageView } from "../page-view.js";
import {
  button,
  empty,
  fileAnd,
  heading,
  keyButtons,
  link,
  navigating,
  nothingRead,
  pagerOf,
  place,
  select,
  typeName,
} from "../parts.js";
import { get } from "../server.js";
import { STATES, TABLES, anchorKey, pageOf, provenance, valueForm, valueText } from "./value-editor.js";

const KINDS = { documents: "Type", records: "Kind", messages: "Type", fields: "Field" };
const NO_ROWS = {
  records: "Records are the entries that a database printout lists. None was found in these files.",
  messages: "Messages are found by their From, To and Sent lines. None was found in these files.",
};

function filters(params, { kinds, columns }) {
  const change = (name) => (value) => go("dataset", { ...params, [name]: value, offset: 0 });
  const query = h("input", { type: "search", value: params.q, placeholder: "Filter…", "aria-label": "Filter" });
  const onsubmit = navigating(() => change("q")(query.value));
  const noun = KINDS[params.table].toLowerCase();
  const states = [["present", "With a value"], ...Object.entries(STATES), ["corrected", "Given by a person"]];
  const ofKinds = kinds.map(([kind, count]) => [kind, `${typeName(kind)} (${number(count)})`]);
  return h(
    "form.row.filters",
    { onsubmit },
    query,
    kinds.length > 1 &&
      select(
        KINDS[params.table],
        params.table === "records" ? ofKinds : [["", `Every ${noun}`], ...ofKinds],
        params.kind,
        change("kind"),
      ),
    select("Column", [["", "In any column"], ...columns.map((name) => [name, name])], params.column, change("column")),
    select("State", [["", "In any state"], ...states], params.state, change("state")),
  );
}

/** The value goes with the history's entry, and so stays out of the address bar. */
function pointAt(value) {
  history.pushState({ item: { value } }, "", address("values", { one: 1 }));
  dispatchEvent(new Event("hashchange"));
}

function sortingHeader(params, name) {
  const sorted = params.sort === name;
  const href = address("dataset", { ...params, sort: name, descending: sorted && !params.descending, offset: 0 });
  const order = !sorted ? "none" : params.descending ? "descending" : "ascending";
  return h("th", { "aria-sort": order }, h("a", { href, title: `Sort by ${name}` }, name));
}

export default async function dataset(screen) {
  const { root } = screen;
  let reply = await get("dataset", screen.params);
  let view = null;
  const params = { ...screen.params, table: reply.table, kind: reply.kind };
  if (!reply.read) return void fill(root, heading("Dataset"), nothingRead());
  const grid = h("div.grid");
  const panel = h("aside.panel", { hidden: true });
  const tools = h("div.row");
  const paging = h("div");
  // Corrections that are saved, and that the rows will hold once they have been applied.
  const pending = new Map();
  let at = recall("cell");

  function valueAt([row, column] = []) {
    const record = reply.rows[row];
    const name = reply.columns[column];
    if (!record || !name) return undefined;
    const anchor = { table: params.table, page: record.page, column: name, box: record.box };
    const value = record.cells[name] ?? { anchor, state: "missing", box: record.box };
    return { ...value, ...pending.get(anchorKey(value)) };
  }

  function cell(row, column) {
    const value = valueAt([row, column]);
    const state = {
      "aria-current": String([row, column]) === String(at),
      class: [value.corrected && "corrected", "repeats"],
    };
    return h(
      "td",
      h("button.cell", { ...state, onclick: () => act(() => open([row, column])) }, h("span", valueText(value))),
    );
  }

  function draw() {
    const row = ({ docid, file, page, kind }, index) =>
      h(
        "tr",
        h(
          "td",
          h(
            "a",
            { href: address("document", { id: docid, page: pageKey(page) }) },
            fileAnd(file, `p. ${number(page[1])}`),
          ),
        ),
        h("td", h("span.file", typeName(kind))),
        reply.columns.map((_, column) => cell(index, column)),
      );
    const head = h(
      "tr",
      h("th", "Where"),
      h("th", KINDS[params.table]),
      reply.columns.map((name) => sortingHeader(params, name)),
    );
    const none = empty("No rows", (!reply.kinds.length && NO_ROWS[params.table]) || "None passes these filters.");
    const advice = "There are no columns yet. Teach one by pointing at its value on a few documents.";
    fill(grid, reply.rows.length ? h("table", h("thead", head), h("tbody", reply.rows.map(row))) : none);
    fill(paging, pagerOf("dataset", params, reply.total, reply.step) ?? h("p.muted.pager", plural(reply.total, "row")));
    if (!reply.columns.length && reply.rows.length) grid.prepend(h("p.note", advice));
    fill(
      tools,
      reply.doubtful > 0 && link(`Settle ${number(reply.doubtful)} doubtful`, "values", { table: params.table }),
      link("Audit", "audits", { table: params.table, column: reply.columns[at?.[1]] ?? params.column }),
      link("Export", "export"),
      params.table !== "fields" &&
        link("Teach a column", "values", { new: 1, table: params.table, kind: params.kind }, "primary"),
    );
  }

  async function store(value, answer) {
    const what = `${value.anchor.column} is ${answer.value ?? STATES[answer.state].toLowerCase()}`;
    const anchor = value.anchor.table === "documents" ? { ...value.anchor, page: pageOf(value) } : value.anchor;
    await save("values", { anchor, ...answer }, { what, seen: view.this.seen, page: at });
    pending.set(anchorKey(value), {
      text: answer.value,
      typed: null,
      state: answer.state ?? "present",
      corrected: true,
      flag: "",
    });
    await open(at);
    await startJob("apply");
  }

  function close() {
    remember({ cell: (at = undefined) });
    panel.hidden = true;
    draw();
  }

  async function open(position) {
    const value = valueAt(position);
    if (!value) return;
    view = await get(`pages/${pageKey(pageOf(value))}/words`);
    remember({ cell: (at = position) });
    const crop = new PageView(view.this).draw((canvas) => value.box && canvas.box(value.box, "hit")).crop(value.box);
    const editable = !reply.calculated.includes(value.anchor.column);
    const form = editable && valueForm(value, (answer) => store(value, answer));
    fill(
      panel,
      h("div.row.spread", h("h2", value.anchor.column), button("Close", close, { key: "Esc", class: "quiet" })),
      crop.element,
      h("span.muted.small", place(view.this)),
      provenance(value),
      form ? form.element : h("p.muted", "This is calculated from other columns. Correct those."),
      editable && button("Point at it on the page", () => pointAt(value)),
      keyButtons(screen, {
        ArrowUp: "Row above",
        ArrowDown: "Row below",
        ArrowLeft: "Cell before",
        ArrowRight: "Cell after",
        e: "Edit",
      }),
    ).hidden = false;
    screen.keys.e = () => form?.input?.select();
    screen.keys.Enter = () => form && form.submit();
    draw();
    grid.querySelector("[aria-current=true]").scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  const move = (down, across) => open(at ? [at[0] + down, at[1] + across] : [0, 0]);

  async function update() {
    const fresh = await get("dataset", params);
    const before = valueAt(at);
    reply = fresh;
    if (!news.waiting) pending.clear();
    // In a sorted or filtered grid, another row may now stand there.
    if (before && anchorKey(valueAt(at) || {}) !== anchorKey(before)) close();
    draw();
  }

  const tab = ([table, text]) =>
    h("a", { href: address("dataset", { table }), "aria-current": table === params.table }, text);
  const top = h(
    "div.stack.grid-tools",
    h("div.row.spread", h("div.tabs", Object.entries(TABLES).map(tab)), tools),
    filters(params, reply),
  );
  fill(root, h("div.work-area", top, grid, h("div.row.grid-foot", paging, waitingNote())), panel);
  screen.keys = {
    ArrowUp: () => move(-1, 0),
    ArrowDown: () => move(1, 0),
    ArrowLeft: () => move(0, -1),
    ArrowRight: () => move(0, 1),
    Escape: close,
  };
  screen.revisit = async (position) => {
    pending.clear();
    await update();
    await open(position ?? at);
    await startJob("apply");
  };
  onNews(root, (ended) => ended && update());
  draw();
  if (at) await open(at);
}

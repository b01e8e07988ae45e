// Searching the text, with each hit marked on its page.

import { act, message } from "../actions.js";
import { fill, go, h, number, pageKey, plural, recall, remember } from "../dom.js";
import { waitingNote } from "../job.js";
import { ZOOMING, empty, fileAnd, keyButtons, link, navigating, pagerOf, place, select, typeName } from "../parts.js";
import { fetchAhead } from "../pictures.js";
import { get, pause } from "../server.js";
import { PageView, viewer } from "../page-view.js";

const RETRY_MILLISECONDS = 1000;

function snippet({ snippet: text, marks }) {
  const letters = [...text]; // the server counts code points
  const edges = [0, ...marks.flat(), letters.length];
  const parts = edges.slice(1).map((end, at) => letters.slice(edges[at], end).join(""));
  return parts.map((part, at) => (at % 2 ? h("mark", part) : part));
}

function summary({ total, matches, documents, complete, searched }) {
  const counts = matches === undefined ? "" : `, ${plural(documents, "document")}, found ${plural(matches, "time")}`;
  return `${plural(total, "page")}${counts}${complete === false ? `, in the first ${number(searched)} pages. Still searching…` : ""}`;
}

function searchForm(params) {
  const query = h("input", {
    type: "search",
    value: params.q,
    placeholder: "Search every page",
    "aria-label": "Search",
  });
  const submit = () => go("search", { q: query.value, type: type.value, regex: regex.checked && 1 });
  const type = select(
    "Type",
    [["", "All types"], ...(params.type ? [[params.type, typeName(params.type)]] : [])],
    params.type,
    submit,
  );
  const others = ({ types }) =>
    types.filter((name) => name !== params.type).map((value) => h("option", { value }, typeName(value)));
  get("queues").then((reply) => type.append(...others(reply)));
  const regex = h("input", { type: "checkbox", checked: Boolean(params.regex), onchange: submit });
  const onsubmit = navigating(submit);
  const options = h("div.row.spread", type, h("label.row.small", regex, "Regular expression"));
  return [h("form.stack", { onsubmit }, h("div.row", query, h("button.primary", "Search")), options), query];
}

export default async function search(screen) {
  const { root, params } = screen;
  const [form, query] = searchForm(params);
  const pane = viewer(true);
  const title = h("div.title");
  const list = h("div.hits");
  const workArea = h("div.work-area");
  const guide = keyButtons(screen, {
    ArrowUp: "Hit before",
    ArrowDown: "Next hit",
    "-": ZOOMING["-"],
    "+": ZOOMING["+"],
  });
  // Those signs are typed into the query here, so only the buttons zoom.
  for (const key of [...guide.querySelectorAll("kbd")].slice(2)) key.remove();
  fill(root, h("aside.panel", form, waitingNote(), list, guide), workArea);
  (screen.textBox = query).select();
  query.addEventListener("keydown", (event) => {
    if (!["ArrowUp", "ArrowDown"].includes(event.key)) return;
    event.preventDefault();
    act(() => screen.keys[event.key]?.());
  });

  const ask = (ticket) => get("search", { ...params, ticket }).catch((error) => ({ error }));
  const unanswered = () => reply.error && !reply.error.status;
  let reply = await ask();

  // A pattern is searched a part at a time. Nothing waits for that, so that keys work and one can leave meanwhile.
  async function searchOn() {
    while ((unanswered() || reply.found?.complete === false) && root.isConnected) {
      if (unanswered()) await pause(RETRY_MILLISECONDS);
      reply = await ask(reply.ticket);
      await show().catch((error) => fill(pane, message(error.message)));
    }
  }

  function explain() {
    const tips = [
      "Every word must be on the page. Put ",
      h("code", '"a phrase"'),
      " in quotes, and end with a star, as in ",
      h("code", "arrest*"),
      ", for any ending.",
    ];
    if (unanswered()) fill(workArea, empty("Waiting for the server", "The search goes on once it answers."));
    else if (reply.error) fill(workArea, empty("That search cannot be run", message(reply.error.message)));
    else if (reply.found.complete === false) fill(workArea, empty("Nothing found so far", summary(reply.found)));
    else if (params.q)
      fill(workArea, empty("No page has that", ["Scans can be misread, so try fewer or shorter words. ", tips]));
    else fill(workArea, empty("Search the text of every page", tips));
    hits.length = rows.length = 0;
    fill(list);
  }

  const hits = [];
  const rows = [];
  const tally = h("p.muted.summary");
  const pager = h("div");
  let at;

  async function open(index) {
    if (!hits[index]) return;
    const { page, docid } = hits[(at = index)];
    remember({ hit: index });
    const view = await get(`pages/${pageKey(page)}/hits`, { q: params.q, regex: params.regex });
    const pageView = new PageView(view.this).draw((canvas) => view.boxes.map((box) => canvas.box(box, "hit")));
    fill(
      title,
      h("h1", place(view.this)),
      docid && link("Open the document", "document", { id: docid, page: pageKey(page) }),
    );
    fill(pane, pageView.element);
    pageView.overlay?.firstChild?.scrollIntoView({ block: "center" });
    for (const [each, row] of rows.entries()) row.ariaCurrent = each === at;
    rows[at].scrollIntoView({ block: "nearest" });
    fetchAhead(
      hits.slice(at + 1).map((hit) => hit.page),
      2,
    );
  }

  function row(hit, index) {
    return h(
      "button.hit-row",
      { onclick: () => act(() => open(index)) },
      h(
        "span.row.spread.small",
        h("strong", fileAnd(hit.file, `p. ${number(hit.page[1])}`)),
        h("span.muted", typeName(hit.page_type)),
      ),
      hit.stamp !== "" && h("span.muted.small", hit.stamp.replaceAll(";", " · ")),
      h("span", snippet(hit)),
    );
  }

  async function show() {
    if (!reply.found?.hits.length) return explain();
    const first = !hits.length;
    if (first) {
      fill(list, tally, pager);
      fill(workArea, title, pane);
      Object.assign(screen.keys, { ArrowDown: () => open(at + 1), ArrowUp: () => open(at - 1), ...pane.keys });
    }
    for (const hit of reply.found.hits.slice(hits.length)) {
      rows.push(row(hit, hits.push(hit) - 1));
      pager.before(rows.at(-1));
    }
    fill(tally, summary(reply.found));
    // Buttons that were replaced at every reply could not be clicked.
    if (reply.found.complete !== false || !pager.querySelector("button:last-child:enabled"))
      fill(pager, pagerOf("search", params, reply.found.total, reply.step));
    if (first) await open(hits[recall("hit")] ? recall("hit") : 0);
  }

  await show();
  searchOn();
}

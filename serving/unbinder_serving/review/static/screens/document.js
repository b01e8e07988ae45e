// One document, with what was found on each of its pages.

import { act, save } from "../actions.js";
import { ask } from "../ask.js";
import { address, fill, go, h, number, pageKey, plural, recall, remember } from "../dom.js";
import { waitingNote } from "../job.js";
import { fetchNews, onNews } from "../news.js";
import { TURNING, ZOOMING, button, datalist, kbd, keyButtons, place, submitting, thumbnail } from "../parts.js";
import { fetchAhead } from "../pictures.js";
import { get } from "../server.js";
import { PageView, viewable, viewer } from "../page-view.js";
import { standing } from "./documents.js";

const LAYERS = { regions: "Layout", tags: "Your regions", fields: "Fields", redactions: "Redactions" };
const HUES = { regions: "hue-none", tags: "hue-1", fields: "hue-0", redactions: "hue-3" };
const STATES = { blank: "Left blank", redacted: "Redacted", unreadable: "Unreadable" };
const shown = new Set(["tags", "fields", "redactions"]);

function confirmation(found, refresh) {
  const seen = found.pages.filter(viewable);
  const type = found.confirmed_as ?? (found.type === "unknown" ? "" : found.type);
  const input = h("input", {
    value: type,
    placeholder: "Its type…",
    "aria-label": "Type",
    list: "known-names",
    required: true,
    maxlength: 200,
  });

  async function confirm() {
    if (found.resplit)
      throw new Error("Labels that wait to be applied split these pages differently. Apply them first.");
    if (!input.reportValidity()) return;
    const text = `Someone gave ${plural(otherwise, "page")} another type.`;
    if (otherwise && !(await ask("Replace their labels?", text, { replace: `All are ${input.value}` }))) return;
    const what = `a document of ${plural(seen.length, "page")} is ${input.value}`;
    await save(`documents/${found.docid}/confirm`, { type: input.value }, { what, seen: found.seen });
    await fetchNews();
    await refresh();
  }
  const onsubmit = submitting(confirm);
  const text = found.length > 1 ? `Confirm all ${number(seen.length)} pages` : "Confirm its page";
  const unseen = found.length - seen.length;
  const differs = ({ label }) => (label?.page_type ?? type) !== type;
  const otherwise = found.pages.filter(differs).length;
  const form = h(
    "form.stack",
    { onsubmit },
    input,
    datalist("known-names", found.types),
    found.resplit && h("p.note", "Newer labels split these pages differently."),
    h(
      "button",
      { class: !found.confirmed_as && "primary", disabled: !seen.length || found.resplit },
      text,
      kbd("Enter"),
    ),
    h(
      "p.muted.small",
      unseen
        ? `Not read, and so left unconfirmed: ${plural(unseen, "page")}.`
        : "Says that these pages are one whole document of this type.",
    ),
  );
  return { form, confirm };
}

export default async function documentView(screen) {
  const { root, params } = screen;
  const pane = viewer();
  const title = h("div.title");
  const about = h("div.stack");
  const details = h("div.stack");
  let found, view, pageView, at;

  async function refresh() {
    found = await get(`documents/${encodeURIComponent(params.id)}`, { page: recall("page") ?? params.page });
    const confirming = confirmation(found, refresh);
    const next = () => found.next && go("document", { id: found.next });
    const onward = button(found.next ? "Next of this type" : "The last of its type", next, {
      key: "N",
      disabled: !found.next,
    });
    fill(about, h("div.row.spread", h("h2", "Type"), standing(found)), confirming.form, onward);
    Object.assign(screen.keys, {
      Enter: confirming.confirm,
      n: next,
      t: () => confirming.form.querySelector("input").select(),
    });
  }

  function draw(pointed) {
    const layer = (name) =>
      view[name].map(({ box, name: text }, index, all) => [
        pageView.box(box, ["given", HUES[name], name === "redactions" && "hollow"], text),
        text && name !== "fields" && text !== all[index - 1]?.name ? pageView.tag(box, text, HUES[name]) : null,
      ]);
    pageView.draw(() => [
      Object.keys(LAYERS)
        .filter((name) => shown.has(name))
        .map(layer),
      pointed && pageView.box(pointed, "chosen"),
    ]);
  }

  function toggle(name) {
    const onchange = (event) => {
      shown[event.target.checked ? "add" : "delete"](name);
      draw();
    };
    const box = h("input", { type: "checkbox", checked: shown.has(name), onchange });
    return h(
      "label.layer",
      { class: HUES[name] },
      box,
      h("span.name", LAYERS[name]),
      h("span.count", number(view[name].length)),
    );
  }

  function field({ name, value, state, box }) {
    const pointing = { onpointerenter: () => draw(box), onpointerleave: () => draw() };
    return h("div", pointing, h("dt", name), h("dd", state === "present" ? value : h("em.muted", STATES[state])));
  }

  async function open(index) {
    if (!found.pages[index]) return;
    const { page } = found.pages[(at = index)];
    remember({ page: pageKey(page) });
    view = await get(`pages/${pageKey(page)}/overlays`);
    pageView = new PageView(view.this);
    draw();
    fill(pane, pageView.element);
    fill(
      title,
      h("h1", place(view.this)),
      h("span.muted", `Page ${number(at + 1)} of ${number(found.length)} in this document`),
    );
    const edit = (text, to, on = page) => h("a", { href: address(to, { page: pageKey(on) }) }, text);
    fill(
      details,
      h("h2", "Show on the page"),
      h("div", Object.keys(LAYERS).map(toggle)),
      view.this.covered_text &&
        h("p.note", "The file holds text on this page that it covers up. It is painted out here."),
      view.fields.length > 0 && [h("h2", "Fields on this page"), h("dl.fields", view.fields.map(field))],
      h(
        "p.links",
        edit("Label this page", "pages"),
        edit("Mark its regions", "regions"),
        edit("Edit its redactions", "redactions"),
        edit("Code its narrative", "coding", found.first),
      ),
    );
    for (const [each, frame] of [...strip.children].entries()) frame.ariaCurrent = each === at;
    strip.children[at].scrollIntoView({ block: "nearest" });
    fetchAhead(
      found.pages
        .slice(at + 1, at + 3)
        .filter(viewable)
        .map((each) => each.page),
    );
  }

  await refresh();
  const frame = ({ page }, index) =>
    h("button", { onclick: () => act(() => open(index)) }, thumbnail(page), h("span.small", number(page[1])));
  const strip = h("div.strip", found.pages.map(frame));
  const guide = keyButtons(screen, { ...TURNING, ...ZOOMING, t: "Change type" });
  fill(root, strip, h("div.work-area", title, pane), h("aside.panel", waitingNote(), about, details, guide));
  Object.assign(screen.keys, { ArrowLeft: () => open(at - 1), ArrowRight: () => open(at + 1), ...pane.keys });
  screen.revisit = refresh;
  onNews(root, (ended) => ended && !root.querySelector("input:focus") && screen.reload());
  await open(
    Math.max(
      0,
      found.pages.findIndex(({ page }) => pageKey(page) === (recall("page") ?? params.page)),
    ),
  );
}

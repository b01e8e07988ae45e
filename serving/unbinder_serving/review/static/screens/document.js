import { act, save } from "../actions.js";
import { address, fill, go, h, number, pageKey, plural, samePage } from "../dom.js";
import { button, kbd, keyGuide, place, thumbnail } from "../parts.js";
import { fetchAhead } from "../pictures.js";
import { get } from "../server.js";
import { Sheet, easel, viewable } from "../sheet.js";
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
    if (!input.reportValidity()) return;
    const answers = seen.map(({ page }) => {
      const first = samePage(page, found.first);
      return { page, page_type: input.value, starts_document: first, suggested_type: type, suggested_start: first };
    });
    await save("labels/pages", answers, { what: `a document of ${plural(seen.length, "page")} is ${input.value}` });
    await refresh();
  }
  const onsubmit = (event) => {
    event.preventDefault();
    act(confirm);
  };
  const text = found.length > 1 ? `Confirm all ${number(seen.length)} pages` : "Confirm its page";
  const unseen = found.length - seen.length;
  const differs = ({ label }, at) => (label?.page_type ?? type) !== type || (label?.starts_document ?? !at) !== !at;
  const otherwise = found.pages.filter(differs).length;
  const form = h(
    "form.stack",
    { onsubmit },
    input,
    h(
      "datalist",
      { id: "known-names" },
      found.types.map((value) => h("option", { value })),
    ),
    otherwise > 0 && h("p.note", `Confirming replaces a different label on ${plural(otherwise, "page")}.`),
    h("button", { class: !found.confirmed_as && "primary", disabled: !seen.length }, text, kbd("Enter")),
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
  const [stage, title, about, details] = [easel(), h("div.title"), h("div.stack"), h("div.stack")];
  let found, view, sheet, at;

  async function refresh() {
    found = await get(`documents/${encodeURIComponent(params.id)}`);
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
        sheet.box(box, ["given", HUES[name], name === "redactions" && "hollow"], text),
        text && name !== "fields" && text !== all[index - 1]?.name ? sheet.tag(box, text, HUES[name]) : null,
      ]);
    sheet.draw(() => [
      Object.keys(LAYERS)
        .filter((name) => shown.has(name))
        .map(layer),
      pointed && sheet.box(pointed, "chosen"),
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
    view = await get(`pages/${pageKey(page)}/overlays`);
    sheet = new Sheet(view.this);
    draw();
    fill(stage, sheet.element);
    fill(
      title,
      h("h1", place(view.this)),
      h("span.muted", `Page ${number(at + 1)} of ${number(found.length)} in this document`),
    );
    const edit = (text, to) => h("a", { href: address(to, { page: pageKey(page) }) }, text);
    fill(
      details,
      h("h2", "Show on the page"),
      h("div", Object.keys(LAYERS).map(toggle)),
      view.this.covered_text &&
        h("p.note", "The file holds text on this page that it covers up. It is painted out here."),
      view.fields.length > 0 && [h("h2", "Fields on this page"), h("dl.fields", view.fields.map(field))],
      h("p.row", edit("Label this page", "pages"), edit("Mark its regions", "regions")),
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
  const guide = keyGuide(["←", "→", "Turn the page"], ["T", "Change the type"], ["F", "Enlarge"]);
  fill(root, strip, h("div.bench", title, stage), h("aside.panel", about, details, guide));
  Object.assign(screen.keys, { ArrowLeft: () => open(at - 1), ArrowRight: () => open(at + 1), f: stage.zoom });
  screen.revisit = refresh;
  await open(
    Math.max(
      0,
      found.pages.findIndex(({ page }) => pageKey(page) === params.page),
    ),
  );
}

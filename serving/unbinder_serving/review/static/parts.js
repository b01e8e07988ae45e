// Small pieces that several screens share.

import { act } from "./actions.js";
import { address, go, h, number, pageKey } from "./dom.js";

export const kbd = (key) => h("kbd", { "aria-hidden": true }, key);

export function button(text, work, { key, ...attributes } = {}) {
  return h("button", { type: "button", onclick: () => act(work), ...attributes }, h("span", text), key && kbd(key));
}

/** A form's `onsubmit` that only goes to another address, and so works even while the app is busy. */
export const navigating = (leave) => (event) => {
  event.preventDefault();
  leave();
};

/** A form's `onsubmit` that does `work` as a button would. */
export const submitting = (work) => navigating(() => act(work));

export const datalist = (id, names) =>
  h(
    "datalist",
    { id },
    names.map((value) => h("option", { value })),
  );

/** The same keys, which do nothing unless `active()`. */
export const keysWhile = (active, keys) =>
  Object.fromEntries(Object.entries(keys).map(([name, work]) => [name, (event) => active() && work(event)]));

export const link = (text, screen, params, style) =>
  h("a.button", { href: address(screen, params), class: style }, text);

export const empty = (title, text, ...actions) =>
  h("section.empty", h("h2", title), h("p", text), h("div.row", actions));

export const nothingRead = () =>
  empty(
    "No pages have been read yet",
    "Add some PDFs or scans. Pages appear here as they are read.",
    link("Add files", "files", {}, "primary"),
  );

export const heading = (title, lede, ...tools) =>
  h("header", h("div", h("h1", title), lede && h("p.muted", lede)), h("div.row", tools));

export const typeName = (type) => (type === "unknown" ? "No type yet" : type);

/** A long name is cut short, and the page's number never is. */
export const fileAnd = (file, rest) => h("span.place", h("span.file", { title: file }, file), h("span", `, ${rest}`));

export const place = ({ file, page, pages_in_file }) =>
  fileAnd(file, `page ${number(page[1])} of ${number(pages_in_file)}`);

export function thumbnail(page) {
  const onerror = (event) => event.target.remove();
  return h(
    "span.thumb",
    h("img", { src: `/review/pages/${pageKey(page)}/thumbnail`, alt: "", loading: "lazy", onerror }),
  );
}

/** `choices` holds `[value, text]`. */
export function select(label, choices, chosen, onchoose) {
  const options = choices.map(([value, text]) => h("option", { value, selected: value === chosen }, text));
  return h("select", { "aria-label": label, onchange: (event) => onchoose(event.target.value) }, options);
}

/** A menu whose choices are a screen's parameters. It holds `[params, text]`. */
export function queueMenu(screen, choices, params) {
  const known = choices.map(([choice, text]) => [address(screen, choice), text]);
  return select("Queue", known, address(screen, params), (hash) => (location.hash = hash));
}

export function pager(total, step, offset, turn) {
  if (total <= step) return null;
  return h(
    "div.row.pager",
    button("Previous", () => turn(Math.max(0, offset - step)), { disabled: !offset, class: "repeats" }),
    h(
      "span.muted",
      `${number(offset + 1)}${step > 1 ? `–${number(Math.min(total, offset + step))}` : ""} of ${number(total)}`,
    ),
    button("Next", () => turn(offset + step), { disabled: offset + step >= total, class: "repeats" }),
  );
}

export const pagerOf = (screen, params, total, step) =>
  pager(total, step, Number(params.offset ?? 0), (offset) => go(screen, { ...params, offset }));

export const table = (titles, rows) =>
  h(
    "table",
    h(
      "thead",
      h(
        "tr",
        titles.map((title) => h("th", title)),
      ),
    ),
    h(
      "tbody",
      rows.map((cells) =>
        h(
          "tr",
          cells.map((cell) => h("td", cell)),
        ),
      ),
    ),
  );

const KEY_SIGNS = {
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
  Backspace: "⌫",
  Escape: "Esc",
  "-": "−",
};
export const TURNING = { ArrowLeft: "Page before", ArrowRight: "Page after" };
export const ZOOMING = { "-": "Zoom out", "+": "Zoom in", f: "Enlarge" };

/** A button for each of a screen's keys that has none elsewhere. `texts` says what each key does. */
export function keyButtons(screen, texts) {
  const each = ([key, text]) =>
    button(text, () => screen.keys[key]?.({}), {
      key: KEY_SIGNS[key] ?? key.toUpperCase(),
      class: ["quiet", key !== "n" && "repeats"],
    });
  return h("div.guide", Object.entries(texts).map(each));
}

// Small pieces that several screens share.

import { act } from "./actions.js";
import { address, go, h, number, pageKey } from "./dom.js";

export const kbd = (key) => h("kbd", { "aria-hidden": true }, key);

export function button(text, work, { key, ...attributes } = {}) {
  return h("button", { type: "button", onclick: () => act(work), ...attributes }, h("span", text), key && kbd(key));
}

export const link = (text, screen, params, style) =>
  h("a.button", { href: address(screen, params), class: style }, text);

export const empty = (title, text, ...actions) =>
  h("section.empty", h("h2", title), h("p", text), h("div.row", actions));

export const nothingRead = () =>
  empty("No pages have been read yet", [
    "In a terminal, run ",
    h("code", "unbinder run FOLDER -w WORKSPACE"),
    " on your files. Pages appear here as they are read.",
  ]);

export const heading = (title, lede, ...tools) =>
  h("header", h("div", h("h1", title), lede && h("p.muted", lede)), h("div.row", tools));

export const typeName = (type) => (type === "unknown" ? "No type yet" : type);

export const place = (sheet) => `${sheet.file}, page ${number(sheet.page[1])} of ${number(sheet.pages_in_file)}`;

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
  const known = choices.map(([own, text]) => [address(screen, own), text]);
  return select("Queue", known, address(screen, params), (hash) => (location.hash = hash));
}

export function pager(total, step, offset, turn) {
  if (total <= step) return null;
  return h(
    "div.row.pager",
    button("Previous", () => turn(Math.max(0, offset - step)), { disabled: !offset }),
    h("span.muted", `${number(offset + 1)}–${number(Math.min(total, offset + step))} of ${number(total)}`),
    button("Next", () => turn(offset + step), { disabled: offset + step >= total }),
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

/** Each entry is the keys, then what they do. */
export const keyGuide = (...entries) =>
  h(
    "dl.guide",
    entries.map((entry) => [
      h(
        "dt",
        entry.slice(0, -1).map((key) => h("kbd", key)),
      ),
      h("dd", entry.at(-1)),
    ]),
  );

// Building elements. Children that are strings become text nodes, so nobody's words are ever read as markup.

function build(element, classes, parts) {
  const isAttributes = parts[0]?.constructor === Object;
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(isAttributes ? parts.shift() : {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "class") element.classList.add(...[value].flat().filter(Boolean));
    else if (name.startsWith("aria-") || (value !== false && value != null)) element.setAttribute(name, value);
  }
  return fill(element, ...parts);
}

/** `h("p.note", {title: "…"}, "text", child)`. Null, false and nested arrays are allowed among the children. */
export function h(tag, ...parts) {
  const [name, ...classes] = tag.split(".");
  return build(document.createElement(name), classes, parts);
}

export function svg(tag, ...parts) {
  const [name, ...classes] = tag.split(".");
  return build(document.createElementNS("http://www.w3.org/2000/svg", name), classes, parts);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return element;
}

export function sized(element, property, value) {
  element.style.setProperty(property, value);
  return element;
}

export const number = (count) => count.toLocaleString("en");
export const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const percent = (share) => `${Math.round(share * 100)}%`;
/** No model is shown as certain. */
export const sure = (confidence) => `${percent(Math.min(confidence, 0.99))} sure`;
export const sentence = (text) => text.replace(/^\p{Ll}+(?=[ ,])/u, (word) => word[0].toUpperCase() + word.slice(1));

export const plainName = (name) => name.toLowerCase().replace(/[\s_-]+/g, " ");

/** Keep something with this entry of the browser's history, where Back and reloading find it again. */
export const remember = (values) => history.replaceState({ ...history.state, ...values }, "");
export const recall = (name) => history.state?.[name];

export function address(screen, params = {}) {
  const query = new URLSearchParams(Object.entries(params).filter(([, value]) => value));
  return `#/${screen}${query.size ? `?${query}` : ""}`;
}

export const go = (screen, params) => void (location.hash = address(screen, params));

// A page is `[fileid, number]`.
export const pageKey = (page) => page.join("/");
export const samePage = (one, other) => pageKey(one) === pageKey(other);
export const pageFromKey = (key) => [key.split("/")[0], Number(key.split("/")[1])];

/** The page `step` pages on from a described one, if its file has it. */
export function pageBeside({ page: [fileid, at], pages_in_file }, step) {
  return at + step >= 1 && at + step <= pages_in_file ? [fileid, at + step] : undefined;
}

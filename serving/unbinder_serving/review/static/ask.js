// A question that must be answered before anything else is done.

import { h } from "./dom.js";

/** `choices` maps each answer to its button's text; the first is the usual one. Resolves to "" on Cancel or Esc. */
export function ask(title, text, choices, cancel = "Cancel") {
  const buttons = Object.entries(choices).map(([value, name], at) =>
    h("button", { value, class: !at && "primary" }, name),
  );
  // The focus is on Cancel, so that a key meant for the screen behind can do no harm.
  const answers = h("div.stack", buttons, h("button", { value: "", autofocus: true }, cancel));
  const dialog = h("dialog.question", h("form", { method: "dialog" }, h("h1", title), h("p", text), answers));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue);
    }),
  );
}

// Showing one value of the dataset, and the form that puts it right.

import { act } from "../actions.js";
import { h, sure } from "../dom.js";
import { button, kbd } from "../parts.js";

export const TABLES = { documents: "Documents", records: "Records", messages: "Messages", fields: "Fields" };
export const STATES = {
  blank: "Left blank",
  redacted: "Redacted",
  unreadable: "Unreadable",
  missing: "Not found",
  doubtful: "Doubtful",
};
const FLAGS = {
  ambiguous: "can be read two ways",
  invalid: "is not of the column's type",
  conflict: "differs between pages",
};

export const anchorKey = ({ anchor }) => JSON.stringify(anchor);
export const pageOf = (value) => value.page ?? value.anchor.page;

export function valueText({ text, typed, state, candidate }) {
  if (state === "present") return String(typed ?? text);
  if (state === "doubtful") return h("em.disputed.chip", candidate ? `${candidate}?` : STATES.doubtful);
  return state === "redacted" && text && text !== "[REDACTED]" ? text : h("em.muted", STATES[state] ?? state);
}

export function provenance({ corrected, confidence, flag, state, candidate }) {
  let source = STATES[state];
  if (corrected) source = "A person gave this";
  else if (state === "present") source = confidence != null && sure(confidence);
  else if (state === "doubtful") {
    const guess = candidate ? "of this value" : "that there is no value";
    source = `The model is only ${sure(confidence)} ${guess}, so the cell stays empty until you answer.`;
  }
  return [source && h("p.muted.small", source), FLAGS[flag] && h("p.note", `This value ${FLAGS[flag]}.`)];
}

/** `store` is given `{value}` or `{state}`. */
export function valueForm(value, store, saveText = "Save") {
  const text = value.state === "doubtful" ? value.candidate : value.state === "present" ? value.text : "";
  const input = h("textarea", { "aria-label": "Value", placeholder: "The value, as the page has it", rows: 2 }, text);

  function submit() {
    if (!input.value.trim()) throw new Error("Type the value, or say why there is none.");
    return store({ value: input.value });
  }
  input.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    if (!event.repeat) act(submit);
  });
  const absent = (state, name) => button(name, () => store({ state }));
  const element = h(
    "div.stack.value-form",
    input,
    h("button.primary", { onclick: () => act(submit) }, saveText, kbd("Enter")),
    h("div.row", absent("blank", "None"), absent("redacted", "Redacted"), absent("unreadable", "Unreadable")),
  );
  return { element, input, submit };
}

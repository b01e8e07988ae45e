// The numbered list of types, labels or codes, with a box for any other name.

import { act } from "./actions.js";
import { fill, h, number } from "./dom.js";
import { kbd } from "./parts.js";
import { person } from "./server.js";

const DIGITS = [..."1234567890"];
const HUES = 8;

export class Palette {
  /** `choose` is given a name. Each name keeps its number key from one visit to the next. */
  constructor(noun, choose) {
    this.memory = `${noun} keys ${person.workspace}`;
    this.remembered = JSON.parse(localStorage.getItem(this.memory)) ?? [];
    this.names = null;
    this.choose = choose;
    this.list = h("div.choices");
    this.known = h("datalist", { id: "known-names" });
    const label = `New ${noun}`;
    this.input = h("input", { placeholder: `${label}…`, "aria-label": label, maxlength: 200, list: "known-names" });
    const form = h(
      "form.new",
      { onsubmit: (event) => this.typed(event) },
      kbd("T"),
      this.input,
      this.known,
      h("button", "Add"),
    );
    this.element = h("div.palette", this.list, form);
  }

  get keys() {
    const choosing = DIGITS.map((digit, at) => [digit, () => this.names?.[at] && this.choose(this.names[at])]);
    return { ...Object.fromEntries(choosing), t: () => this.input.focus() };
  }

  get empty() {
    return !this.names?.some(Boolean);
  }

  /** What has been typed and not yet entered. The box is left empty. */
  takeTyped() {
    const typed = this.input.value.trim();
    this.input.value = "";
    return typed;
  }

  hue(name) {
    const at = this.names.indexOf(name);
    return at < 0 ? "hue-none" : `hue-${at % HUES}`;
  }

  typed(event) {
    event.preventDefault();
    const name = this.input.value.trim();
    if (!name) return;
    act(async () => {
      await this.choose(name);
      this.input.value = "";
      this.input.blur();
    });
  }

  /** `entries` holds `[name, count, description]`. `pressed` names are the answer so far, and `hinted` a suggestion. */
  show(entries, { pressed = [], hinted } = {}) {
    const details = new Map(entries.map(([name, ...rest]) => [name, rest]));
    // A name whose last use is undone stays for this visit, or every key after it would change its meaning.
    // One that is out of use by the next visit leaves a gap, which the next new name fills.
    this.names ??= this.remembered.map((name) => (details.has(name) ? name : null));
    for (const name of details.keys()) {
      if (!this.names.includes(name)) this.names[[...this.names, null].indexOf(null)] = name;
    }
    localStorage.setItem(this.memory, JSON.stringify(this.names));
    const choice = (name, at) => {
      if (name === null) return null;
      const [count, description] = details.get(name) ?? [];
      const state = { class: [this.hue(name), name === hinted && "hinted"], "aria-pressed": pressed.includes(name) };
      return h(
        "button.choice",
        { ...state, onclick: () => act(() => this.choose(name)) },
        kbd(DIGITS[at] ?? "·"),
        h("span.name", name, description ? h("small", description) : null),
        h("span.count", { title: "Given so far" }, count ? number(count) : ""),
      );
    };
    fill(this.list, this.names.map(choice));
    fill(
      this.known,
      this.names
        .slice(DIGITS.length)
        .filter(Boolean)
        .map((value) => h("option", { value })),
    );
  }
}

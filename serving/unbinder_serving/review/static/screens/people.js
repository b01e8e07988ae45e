// Joining and parting the people of emails.

import { act, save } from "../actions.js";
import { fill, h, number, plural } from "../dom.js";
import { empty, heading, pager, submitting } from "../parts.js";
import { get } from "../server.js";

export default async function people(screen) {
  const list = h("div.stack");
  const tools = h("form.card.people-tools");
  // People stay chosen from one search to the next, since two spellings of a name may have nothing in common.
  const chosen = new Set();
  const query = h("input", { type: "search", placeholder: "Find a name or an address", "aria-label": "Find" });
  const name = h("input", { "aria-label": "Their name", maxlength: 200, required: true });
  let reply;

  async function change(path, body, what) {
    await save(`people/${path}`, body, { what, seen: reply.seen });
    chosen.clear();
    await load();
  }

  function showTools() {
    tools.hidden = !chosen.size;
    name.value = [...chosen][0] ?? "";
    const action = chosen.size > 1 ? `Join these ${chosen.size}` : "Rename";
    fill(
      tools,
      h("p.muted.small", `Chosen: ${[...chosen].join("; ")}`),
      h("div.row", name, h("button.primary", action)),
    );
  }

  function card(person) {
    const onchange = ({ target }) => {
      chosen[target.checked ? "add" : "delete"](person.name);
      showTools();
    };
    const part = (text) =>
      change("part", { spellings: [text], name: text === person.name ? `${text} (2)` : "" }, `${text} is someone else`);
    const spelling = ([text, count]) =>
      h(
        "div.row.spread.small",
        h("span", text, h("span.count", ` × ${number(count)}`)),
        person.spellings.length > 1 &&
          h("button.quiet", { onclick: () => act(() => part(text)), "aria-label": `Part ${text}` }, "Someone else"),
      );
    const box = h("input", { type: "checkbox", checked: chosen.has(person.name), onchange });
    return h(
      "section.card.person",
      h("label.row", box, h("h2", person.name)),
      h("div", person.spellings.map(spelling)),
    );
  }

  async function load(offset = 0) {
    reply = await get("people", { q: query.value, offset });
    const none = empty(
      "Nobody found",
      query.value ? "Try part of the name." : "People come from the From, To and Cc lines of emails.",
    );
    fill(list, reply.total ? reply.people.map(card) : none, pager(reply.total, reply.step, offset, load));
    showTools();
  }

  const join = () =>
    change("join", { names: [...chosen], name: name.value }, `${plural(chosen.size, "name")} now ${name.value}`);
  tools.addEventListener("submit", submitting(join));
  const lede = "Senders and recipients, with each way they are spelt. Tick those who are one person, and join them.";
  const finding = h("form.row", { onsubmit: submitting(() => load()) }, query, h("button", "Find"));
  await load();
  fill(screen.root, heading("People", lede), finding, tools, list);
  screen.revisit = () => load();
}

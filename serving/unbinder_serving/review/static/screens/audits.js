// Drawing audits of a column, and how far each has got.

import { address, fill, go, h, number, plural } from "../dom.js";
import { waitingNote } from "../job.js";
import { button, heading, link, select, table } from "../parts.js";
import { get, post } from "../server.js";
import { TABLES } from "./value-editor.js";

const AUDIT_SIZE = 60;
const AUDITED = { ...TABLES, redactions: "Redactions" };

async function drawingCard({ table: wanted, column }) {
  const { audited: columns, table: name = wanted } = ["fields", "redactions"].includes(wanted)
    ? {}
    : await get("dataset", { table: wanted });
  const tables = select("Table", Object.entries(AUDITED), name, (chosen) => go("audits", { table: chosen }));
  const which =
    columns &&
    select(
      "Column",
      columns.map((each) => [each, each]),
      column,
      () => {},
    );
  const count = h("input", { type: "number", min: 1, max: 2000, value: AUDIT_SIZE, "aria-label": "Values to draw" });

  async function draw() {
    const { id } = await post("value-audits", { table: name, column: which?.value, count: Number(count.value) });
    go("values", { audit: id, table: name in TABLES && name });
  }
  const possible = columns?.length !== 0;
  return h(
    "section.card",
    h("h2", "Audit a column"),
    h("p.muted", "Check values drawn at random, and the report gives the column's accuracy with a margin of error."),
    h(
      "div.row",
      tables,
      possible
        ? [which, count, "values", button("Draw", draw, { class: "primary" })]
        : h("span.muted", "This table has no columns yet."),
    ),
  );
}

export default async function audits({ root, params }) {
  const [{ audits: drawn, misfits }, drawing] = await Promise.all([get("value-audits"), drawingCard(params)]);
  const row = ({ id, table: name, column, size, done, right }) => [
    `${id}. ${AUDITED[name] ?? name}${column && `: ${column}`}`,
    `${number(done)} of ${number(size)}`,
    number(right),
    done < size ? link("Go on", "values", { audit: id }) : h("span.badge.confirmed", "Complete"),
  ];
  const review = h("a", { href: address("values", { misfits: 1 }) }, "Review them");
  fill(
    root,
    heading("Audits", "Measure before you publish.", link("Audit the document counts", "pages", { audit: "new" })),
    waitingNote(),
    drawing,
    drawn.length > 0 && h("section.card", table(["Audit", "Checked", "Right", ""], drawn.map(row))),
    misfits > 0 && h("p.note", `${plural(misfits, "correction")} no longer settle a value. `, review),
  );
}

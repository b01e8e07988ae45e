// Making exports and the report.

import { fill, h } from "../dom.js";
import { jobPanel } from "../job.js";
import { startJob } from "../news.js";
import { button, heading, nothingRead, select, typeName } from "../parts.js";
import { get } from "../server.js";

const TABLES = [
  ["csv", "CSV, for a spreadsheet"],
  ["parquet", "Parquet, for R or pandas"],
  ["json", "JSON"],
];
const DOCUMENTS = [
  ["pdf", "Searchable PDF"],
  ["markdown", "Markdown"],
];

function results({ id, steps: [{ task }] }) {
  const href = `/review/jobs/${id}/result`;
  return h(
    "div.row",
    task === "report" && h("a.button.primary", { href, target: "_blank" }, "Open the report"),
    h("a.button", { href: `${href}?download=1`, download: "", class: task === "export" && "primary" }, "Download"),
  );
}

const card = (title, text, ...controls) => h("section.card", h("h2", title), h("p.muted", text), controls);

function tablesCard() {
  const format = select("Format of the tables", TABLES, "csv", () => {});
  const start = button("Export the tables", () => startJob("exports", { format: format.value }));
  const text = "The dataset and every page, word and redaction behind it, with people's corrections, in one zip file.";
  return card("Tables", text, h("div.row", format, start));
}

function documentsCard(types) {
  const format = select("Format of the documents", DOCUMENTS, "pdf", () => {});
  const choices = [["", "Every document"], ...types.map((name) => [name, `Only: ${typeName(name)}`])];
  const unconfirmed = h("input", { type: "checkbox" });
  const trusting = h("label.row.small", { hidden: true }, unconfirmed, "Also those whose type no person has confirmed");
  const type = select("Which documents", choices, "", (chosen) => (trusting.hidden = !chosen));
  const wanted = () => (type.value ? { types: [type.value], unconfirmed: unconfirmed.checked } : {});
  const start = button("Export the documents", () => startJob("exports", { format: format.value, ...wanted() }));
  const text = "One file for each document, without any text that the original covers up.";
  return card("Documents", text, h("div.row", format, type, start), trusting);
}

export default async function exporting({ root }) {
  const { read, types } = await get("queues");
  if (!read) return void fill(root, heading("Export"), nothingRead());
  const report = button("Write the report", () => startJob("reports"));
  fill(
    root,
    heading("Export", "Each is made with the newest labels, and can be downloaded for an hour."),
    jobPanel(({ task }) => task === "export" || task === "report", results),
    tablesCard(),
    documentsCard(types),
    card(
      "Report",
      "The counts, how far the audits say they can be trusted, and how they were made.",
      h("div.row", report),
    ),
  );
}

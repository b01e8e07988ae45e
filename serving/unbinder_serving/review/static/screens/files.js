// Adding, listing and removing files.

import { act, message } from "../actions.js";
import { ask } from "../ask.js";
import { fill, h, number, plural } from "../dom.js";
import { jobPanel } from "../job.js";
import { fetchNews, news, onNews, startJob, unfinished } from "../news.js";
import { button, heading, link, pagerOf, table } from "../parts.js";
import { get, request } from "../server.js";

const STATUSES = {
  ok: "Added",
  failed: "Not read",
  skipped: "Skipped",
  duplicate: "Duplicate",
  replaced: "Replaced",
  unpacked: "Unpacked",
  table: "Spreadsheet",
};
const uploads = h("div.stack");

/** One at a time. Nothing waits for it, so that one can go on to other screens. */
export async function addFiles(files) {
  const batch = new Date().toISOString().slice(0, 19).replace(/[T:]/g, "-");
  const rows = files.map((file) => [file, h("p.muted", `${file.name}: waiting`)]);
  uploads.append(...rows.map(([, row]) => row));
  const leaving = new AbortController();
  addEventListener("beforeunload", (event) => event.preventDefault(), { signal: leaving.signal });
  for (const [file, row] of rows) {
    fill(row, `${file.name}: sending…`);
    const body = new FormData();
    body.append("file", file);
    try {
      await request(`uploads/${batch}`, { method: "POST", body });
      row.remove();
    } catch (error) {
      const cause = error.status || file.type ? message(error.message) : "If it is a folder, drop the files inside it.";
      row.className = "note row spread";
      fill(
        row,
        h("span", `${file.name} was not added. `, cause),
        button("Dismiss", () => row.remove()),
      );
    }
    await fetchNews();
  }
  leaving.abort();
}

async function remove({ name }) {
  const text = `Its pages leave every count, search and export. A copy added through the browser is deleted. Labels are kept. Models that learned from it are trained again.`;
  if (await ask(`Remove ${name}?`, text, { remove: "Remove it" })) await startJob("files/forget", { name });
}

export default async function files({ root, params }) {
  const list = h("section.card.files");
  let listed = await get("files", params);
  const onchange = () => {
    addFiles([...picker.files]);
    picker.value = "";
  };
  const picker = h("input", { type: "file", multiple: true, hidden: true, "aria-label": "Files", onchange });
  const dropZone = h(
    "section.drop-zone",
    h("h2", "Drop files here"),
    h(
      "p.muted",
      "PDFs, scans, and archives or emails that hold them. They are copied into the workspace, and read on this server.",
    ),
    button("Choose files", () => picker.click(), { class: "primary" }),
    picker,
  );

  function draw() {
    const row = (file) => [
      file.name,
      number(file.pages),
      [STATUSES[file.status] ?? file.status, file.reason && h("p.muted.small", message(file.reason))],
      file.forgotten
        ? button("Add it again", () => startJob("files/unforget", { name: file.name }))
        : h("button.quiet", { onclick: () => act(() => remove(file)), "aria-label": `Remove ${file.name}` }, "Remove"),
    ];
    const stalled = listed.pending > 0 && !news.jobs.some(unfinished);
    list.hidden = !listed.total;
    fill(
      list,
      h(
        "div.row.spread",
        h("h2", plural(listed.total, "file")),
        stalled && button(`Read the last ${plural(listed.pending, "page")}`, () => startJob("files/read")),
      ),
      table(["File", "Pages", "State", ""], listed.files.map(row)),
      pagerOf("files", params, listed.total, listed.step),
    );
  }

  const jobs = jobPanel(
    ({ task }) => ["read", "forget", "unforget"].includes(task),
    () => h("div.row", link("See the overview", "overview"), link("See the dataset", "dataset")),
  );
  fill(root, heading("Files"), dropZone, uploads, jobs, list);
  draw();
  onNews(root, async (ended) => {
    if (!ended && !news.jobs.some(unfinished)) return;
    const before = JSON.stringify(listed);
    listed = await get("files", params).catch(() => listed);
    if (ended || JSON.stringify(listed) !== before) draw();
  });
}

// The groups of pages that look and read alike, and their names.

import { runExclusively, save } from "../actions.js";
import { ask } from "../ask.js";
import { address, fill, h, number, pageKey, plural } from "../dom.js";
import { jobPanel } from "../job.js";
import { news, onNews, startJob, unfinished } from "../news.js";
import { button, datalist, empty, heading, link, nothingRead, pagerOf, thumbnail } from "../parts.js";
import { get } from "../server.js";

const PAGES_SHOWN = 4;

function card(cluster, model) {
  const path = `clusters/${cluster.id}/name`;
  const attributes = { placeholder: "What are these? Name the type…", maxlength: 200, list: "known-names" };
  const input = h("input", { ...attributes, value: cluster.name, "aria-label": `Name of group ${cluster.id}` });
  const state = h("span.muted.small");
  const showState = () => {
    const given = Object.entries(cluster.labels).map(([type, count]) => `${number(count)} ${type}`);
    const named = cluster.name ? "Suggested for its pages until you confirm them" : "No labels yet";
    state.textContent = given.length ? `Labelled: ${given.join(", ")}` : named;
  };

  async function rename() {
    const name = input.value.trim();
    if (name === cluster.name) return;
    const what = name ? `group ${cluster.id} is named ${name}` : `group ${cluster.id} has no name`;
    const reverse = ({ before, name: now }) => [path, { name: before, model, was: now }];
    const reply = await save(path, { name, model, was: cluster.name }, { what, reverse, expires: true });
    input.value = cluster.name = reply.name;
    showState();
  }

  // Leaving the box saves it, so Enter has only to move on to the next one.
  function moveOn(event) {
    if (event.key !== "Enter") return;
    input.blur();
    input.closest("article").nextElementSibling?.querySelector("input").focus();
  }
  input.addEventListener("blur", () => runExclusively(rename));
  input.addEventListener("keydown", moveOn);
  showState();

  const open = (page) =>
    h("a", { href: address("pages", { page: pageKey(page) }), "aria-label": "Open this page" }, thumbnail(page));
  return h(
    "article.card.cluster",
    h("div.row.spread", h("h2", plural(cluster.size, "page")), h("span.muted.small", `Group ${cluster.id}`)),
    h("div.typical", cluster.typical.slice(0, PAGES_SHOWN).map(open)),
    h(
      "p.words",
      cluster.words.map((word) => h("span.chip", word)),
    ),
    h("div.row", input, link("Label", "pages", { cluster: cluster.id })),
    state,
  );
}

export default async function discover({ root, params, reload }) {
  const gallery = await get("clusters", params);
  if (!gallery.read) return void fill(root, heading("Discover"), nothingRead());
  const failed = ({ task, state }) => task === "discover" && state !== "done";
  const grouping = () => news.jobs.some((job) => unfinished(job) && job.steps[0].task === "discover");

  async function group() {
    const names = [...new Set((await get("clusters")).named)];
    const text = `A name passes to a new group only if most of that group's pages had it, so some of these may be dropped: ${names.join(", ")}. Labels are not touched.`;
    if (!names.length || (await ask("Group again?", text, { group: "Group again" }))) await startJob("clusters");
  }
  const start = button(gallery.model ? "Group again" : "Group the pages", group, {
    disabled: grouping(),
    class: !gallery.model && "primary",
  });
  const loose = gallery.unclustered > 0 && [
    " ",
    h("a", { href: address("pages", { cluster: -1 }) }, `In no group: ${plural(gallery.unclustered, "page")}`),
    ".",
  ];
  const lede = [
    `${plural(gallery.total, "group")} of pages that look and read alike, those with no labels first. Several may share a name.`,
    loose,
  ];
  const none = gallery.model
    ? empty(
        "No groups stand out",
        "The pages are too few or too varied to group. Labelling some is the way to begin.",
        link("Label pages", "pages", {}, "primary"),
      )
    : empty(
        "What is in this pile?",
        "Pages that look and read alike are grouped, with no labels needed. Name a group, and that name is suggested for its pages when you label them.",
        start,
      );
  fill(
    root,
    heading("Discover", gallery.total > 0 && lede, gallery.model ? start : null),
    jobPanel(failed),
    gallery.total
      ? h(
          "div.gallery",
          gallery.clusters.map((cluster) => card(cluster, gallery.model)),
        )
      : none,
    pagerOf("discover", params, gallery.total, gallery.step),
    datalist("known-names", gallery.types),
  );
  onNews(root, async (ended) => {
    start.disabled = grouping();
    if (ended && (await get("clusters")).model !== gallery.model) reload();
  });
}

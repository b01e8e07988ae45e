// Labelling regions of a page, and linking keys to values.

import { act, save } from "../actions.js";
import { ask } from "../ask.js";
import { fill, go, h, pageBeside, pageFromKey, pageKey, plural } from "../dom.js";
import { Palette } from "../palette.js";
import {
  TURNING,
  ZOOMING,
  button,
  empty,
  keyButtons,
  keysWhile,
  link,
  nothingRead,
  place,
  queueMenu,
  typeName,
} from "../parts.js";
import { fetchAhead } from "../pictures.js";
import { Queue } from "../queue.js";
import { get } from "../server.js";
import { viewable, viewer } from "../page-view.js";
import { Marking, OTHER, suggestionOf } from "./marking.js";

const WHY_LISTED = {
  misfits: "A label is listed here if a page is read anew and no words lie under it.",
  unfinished: "A page is listed here from its first region until it is finished.",
};
const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

function queues({ types }, params) {
  const choices = [[{}, "Most useful pages"], ...types.map((type) => [{ type }, `Pages of: ${typeName(type)}`])];
  if (params.page) choices.push([params, "Through the file, in order"]);
  choices.push([{ fault: "unfinished" }, "Pages begun and not finished"]);
  return queueMenu("regions", [...choices, [{ fault: "misfits" }, "Labels that no longer fit"]], params);
}

export default async function regions(screen) {
  const { root, params } = screen;
  const queue = new Queue("queues/regions", params.page ? null : params);
  const palette = new Palette("label", label);
  const pane = viewer(true);
  const title = h("div.title");
  const prompt = h("div.prompt");
  const finishing = h("div.stack");
  const available = await get("queues");
  if (!available.read) return void fill(root, nothingRead());
  const choosing = { ArrowUp: "Line above", ArrowDown: "Line below", Escape: "Choose none", n: "Skip" };
  const guide = keyButtons(screen, { ...choosing, ...TURNING, ...ZOOMING, f: "Whole page" });
  const panel = h("aside.panel", queues(available, params), prompt, palette.element, finishing, guide);
  let view, marking, key;

  const suggestions = (lines) => lines.filter(suggestionOf);
  const chosenLines = () => marking.choice.lines?.map((at) => view.lines[at]) ?? [];

  /** The label that every chosen line has as its suggestion. */
  function hinted() {
    const names = new Set(chosenLines().map(suggestionOf));
    return names.size === 1 ? [...names][0] : undefined;
  }

  function describeChoice() {
    const { region, box } = marking.choice;
    if (key)
      return [
        h("h2", "Now click its value"),
        h("p.muted", `Click the labelled region that this ${key.label} names. Esc cancels.`),
      ];
    if (region) {
      const linked = linksOf(region).length > 0;
      return [
        h("h2", region.fits ? `Labelled “${region.label}”` : `This “${region.label}” fits no words`),
        h(
          "div.row",
          button("Link", startLink, { key: "L" }),
          linked && button("Unlink", unlink),
          button("Remove", remove, { key: "⌫" }),
        ),
      ];
    }
    if (marking.boxes.length) {
      const advice = !palette.empty ? "Press a label's number." : "Press T and name what this is, such as “narrative”.";
      return [
        h("h2", box ? "A box is drawn" : `${plural(marking.boxes.length, "line")} chosen`),
        hinted() ? button(`Accept ${hinted()}`, keys.Enter, { key: "Enter" }) : h("p.muted", advice),
      ];
    }
    const misfits = view.regions.filter((each) => !each.fits).length;
    if (misfits)
      return [
        h("h2", `Labels that fit no words: ${misfits}`),
        h("p.muted", "They are outlined in red. Click one to remove it, then label the words again."),
      ];
    return [h("h2", "Mark a region"), h("p.muted", "Click its lines, or drag a box around it. Then give it a label.")];
  }

  function showPanel() {
    key = marking.choice.region === key ? key : undefined;
    const offered = countSuggested();
    const finished = finishedBy();
    palette.show(view.labels, { pressed: [marking.choice.region?.label], hinted: hinted() });
    fill(prompt, describeChoice());
    fill(
      finishing,
      offered > 0 &&
        !marking.boxes.length &&
        button(`Accept ${plural(offered, "dashed suggestion")}`, accept, { key: "A" }),
      button(finished ? "Finished: next page" : "Finish this page", finishPage, { key: "D", class: "primary" }),
      finished && button("Reopen this page", reopen),
      h(
        "p.muted.small",
        finished
          ? "Its unmarked text is saved as “other”."
          : "Finishing saves all unmarked text as “other”, which teaches the model what to leave alone.",
      ),
    );
  }

  async function open(page) {
    if (!page) {
      view = null;
      const why =
        WHY_LISTED[params.fault] ??
        "Its pages all have regions, are open on someone else's screen, or are not read yet.";
      return void fill(
        root,
        queue.end(screen, queues(available, params)) ||
          empty("Nothing left in this queue", why, queues(available, params), link("Retrain", "retrain")),
      );
    }
    const stays = view && same(view.this.page, page);
    view = await get(`pages/${pageKey(page)}/regions`);
    queue.seek(page);
    if (!stays) {
      marking = new Marking(
        view.this,
        (name) => palette.hue(name),
        showPanel,
        (region) => act(() => pick(region)),
      );
      fill(title, h("h1", place(view.this)));
      fill(pane, marking.pageView.element).scrollTo(0, 0);
    }
    if (!panel.isConnected) fill(root, h("div.work-area", title, pane), panel);
    marking.show(view);
    fetchAhead(queue.ahead(page), 2);
  }

  const store = (edit, what) =>
    save(`pages/${pageKey(view.this.page)}/regions`, edit, { what, page: view.this.page, seen: view.this.seen });

  async function change(edit, what) {
    await store(edit, what);
    await open(view.this.page);
  }

  function label(name) {
    if (!marking.boxes.length) throw new Error("First click some lines, or drag a box around them.");
    return change({ regions: [{ boxes: marking.boxes, label: name, suggested: hinted() }] }, `a region is ${name}`);
  }

  /** The tagger's regions are kept whole, and so are its links. A rule speaks of one line at a time. */
  function suggested() {
    const groups = Map.groupBy(suggestions(view.lines), (line) => line.region ?? line);
    const regions = [...groups.values()].map((lines) => {
      return { boxes: lines.map((line) => line.box), label: lines[0].label, suggested: lines[0].label };
    });
    const known = (boxes) => [...regions, ...view.regions].some((region) => same(region.boxes, boxes));
    return { regions, links: view.suggested_links.filter((link) => known(link.key) && known(link.value)) };
  }

  const countSuggested = () => suggested().regions.length + suggested().links.length;
  const accept = () => countSuggested() && change(suggested(), `${plural(countSuggested(), "suggestion")} accepted`);
  const finishedBy = () => view.regions.find((region) => marking.pageView.frame && marking.coversPage(region));
  const reopen = () => change({ remove_regions: [finishedBy().boxes] }, `page ${view.this.page[1]} is reopened`);

  function remove() {
    const { region } = marking.choice;
    return region && change({ remove_regions: [region.boxes] }, `a region of ${region.label} is removed`);
  }

  const linksOf = (region) =>
    view.links.filter((each) => same(each.key, region.boxes) || same(each.value, region.boxes));
  const unlink = () => change({ remove_links: linksOf(marking.choice.region) }, "a link is removed");

  function startLink() {
    if (!(key = marking.choice.region))
      throw new Error("Label the key and its value first. Then click the key, press L, and click the value.");
    showPanel();
  }

  function pick(region) {
    if (!key || key === region) return marking.choose({ region });
    return change(
      { links: [{ key: key.boxes, value: region.boxes }] },
      `a ${key.label} is linked to its ${region.label}`,
    );
  }

  async function finishPage() {
    if (viewable(view.this) && view.words.length && !finishedBy()) {
      const choices = { accept: "Accept them and finish", other: "Reject them and finish" };
      const text = "Rejected text is saved as “other”, which teaches the model that they were wrong.";
      const answer = countSuggested()
        ? await ask(`This page has ${plural(countSuggested(), "suggestion")}`, text, choices)
        : "other";
      if (!answer) return;
      const { regions = [], links } = answer === "accept" ? suggested() : {};
      const rest = { boxes: [[0, 0, view.this.frame.width, view.this.frame.height]], label: OTHER };
      await store({ regions: [rest, ...regions], links }, `page ${view.this.page[1]} is finished`);
    }
    await open(params.page ? beside(1) : await queue.nextItem());
  }

  const beside = (step) => pageBeside(view.this, step);
  const settled = () => (params.fault === "misfits" ? view.regions.every((region) => region.fits) : finishedBy());
  const keys = {
    ...palette.keys,
    Enter: () => hinted() && label(hinted()),
    Escape: () => marking.choose({}),
    Delete: remove,
    Backspace: remove,
    a: accept,
    d: finishPage,
    l: startLink,
    n: async () => (params.page ? go("regions") : open(await (settled() ? queue.nextItem() : queue.skip()))),
    ...pane.keys,
    ArrowUp: (event) => marking.step(-1, event.shiftKey),
    ArrowDown: (event) => marking.step(1, event.shiftKey),
    ArrowLeft: () => beside(-1) && open(beside(-1)),
    ArrowRight: () => beside(1) && open(beside(1)),
  };
  screen.keys = keysWhile(() => view, keys);
  screen.revisit = open;
  await open(await queue.begin(params.page && pageFromKey(params.page)));
}

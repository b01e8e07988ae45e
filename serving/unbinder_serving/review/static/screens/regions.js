import { act, save } from "../actions.js";
import { fill, go, h, pageFromKey, pageKey, plural } from "../dom.js";
import { Palette } from "../palette.js";
import { button, empty, keyGuide, link, nothingRead, place, queueMenu, typeName } from "../parts.js";
import { fetchAhead } from "../pictures.js";
import { Queue } from "../queue.js";
import { get } from "../server.js";
import { easel, viewable } from "../sheet.js";
import { Marking, OTHER, suggestionOf } from "./marking.js";

const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

function queues({ types }, params) {
  const choices = [[{}, "Most useful pages"], ...types.map((type) => [{ type }, `Pages of: ${typeName(type)}`])];
  if (params.page) choices.push([params, "Through the file, in order"]);
  return queueMenu("regions", [...choices, [{ misfits: 1 }, "Labels that no longer fit"]], params);
}

export default async function regions(screen) {
  const { root, params } = screen;
  const queue = new Queue("queues/regions", params.page ? null : params);
  const palette = new Palette("label", label);
  const [stage, title, prompt, finishing] = [easel(true), h("div.title"), h("div.prompt"), h("div.stack")];
  const available = await get("queues");
  if (!available.read) return void fill(root, nothingRead());
  const guide = keyGuide(
    ["↑", "↓", "Choose a line; Shift adds"],
    ["←", "→", "Turn the page"],
    ["N", "Skip to the next in the queue"],
    ["F", "Whole page"],
  );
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
      const advice = palette.names.length
        ? "Press a label's number."
        : "Press T and name what this is, such as “narrative”.";
      return [
        h("h2", box ? "A box is drawn" : `${plural(marking.boxes.length, "line")} chosen`),
        h("p.muted", hinted() ? `Enter accepts ${hinted()}.` : advice),
      ];
    }
    const strays = view.regions.filter((each) => !each.fits).length;
    if (strays)
      return [
        h("h2", `Labels that fit no words: ${strays}`),
        h("p.muted", "They are outlined in red. Click one to remove it, then label the words again."),
      ];
    return [h("h2", "Mark a region"), h("p.muted", "Click its lines, or drag a box around it. Then give it a label.")];
  }

  function showPanel() {
    key = marking.choice.region === key ? key : undefined;
    const offered = suggestions(view.lines);
    const finished = view.regions.some((region) => marking.sheet.frame && marking.coversPage(region));
    palette.show(view.labels, { pressed: [marking.choice.region?.label], hinted: hinted() });
    fill(prompt, describeChoice());
    fill(
      finishing,
      offered.length > 0 &&
        !marking.boxes.length &&
        button(`Accept ${plural(offered.length, "dashed suggestion")}`, accept, { key: "A" }),
      button(finished ? "Finished: next page" : "Finish this page", finishPage, { key: "D", class: "primary" }),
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
      const why = params.misfits
        ? "A label is listed here if a page is read anew and no words lie under it."
        : "Its pages all have regions, are open on someone else's screen, or are not read yet.";
      return void fill(
        root,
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
      fill(stage, marking.sheet.element).scrollTo(0, 0);
    }
    if (!panel.isConnected) fill(root, h("div.bench", title, stage), panel);
    marking.show(view);
    fetchAhead(queue.ahead(page), 2);
  }

  const store = (edit, what) => save(`pages/${pageKey(view.this.page)}/regions`, edit, { what, page: view.this.page });

  async function change(edit, what) {
    await store(edit, what);
    await open(view.this.page);
  }

  function label(name) {
    if (!marking.boxes.length) throw new Error("First click some lines, or drag a box around them.");
    return change({ regions: [{ boxes: marking.boxes, label: name, suggested: hinted() }] }, `a region is ${name}`);
  }

  function accept() {
    const given = suggestions(view.lines).map((line) => ({
      boxes: [line.box],
      label: line.label,
      suggested: line.label,
    }));
    return given.length && change({ regions: given }, `${plural(given.length, "suggestion")} accepted`);
  }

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
    if (viewable(view.this) && view.words.length) {
      const { width, height } = view.this.frame;
      await store(
        { regions: [{ boxes: [[0, 0, width, height]], label: OTHER }] },
        `page ${view.this.page[1]} is finished`,
      );
    }
    await open(params.page ? beside(1) : await queue.nextItem());
  }

  function beside(step) {
    const [fileid, at] = view.this.page;
    return at + step >= 1 && at + step <= view.this.pages_in_file ? [fileid, at + step] : undefined;
  }

  const keys = {
    ...palette.keys,
    Enter: () => hinted() && label(hinted()),
    Escape: () => marking.choose({}),
    Delete: remove,
    Backspace: remove,
    a: accept,
    d: finishPage,
    l: startLink,
    n: async () => (params.page ? go("regions") : open(await queue.nextItem())),
    f: stage.zoom,
    ArrowUp: (event) => marking.step(-1, event.shiftKey),
    ArrowDown: (event) => marking.step(1, event.shiftKey),
    ArrowLeft: () => beside(-1) && open(beside(-1)),
    ArrowRight: () => beside(1) && open(beside(1)),
  };
  screen.keys = Object.fromEntries(Object.entries(keys).map(([name, work]) => [name, (event) => view && work(event)]));
  screen.revisit = open;
  await open(params.page ? pageFromKey(params.page) : await queue.nextItem());
}

// Copies of one document, side by side.

import { act } from "../actions.js";
import { address, fill, go, h, number, pageKey, plural, recall, remember, samePage } from "../dom.js";
import { PageView, viewer } from "../page-view.js";
import { TURNING, ZOOMING, empty, keyButtons, pagerOf, place, queueMenu, select } from "../parts.js";
import { get } from "../server.js";

const GROUPS = [
  [{}, "Every set of copies"],
  [{ differing: 1 }, "Copies that withhold differently"],
];

export default async function duplicates(screen) {
  const { root, params } = screen;
  const { total, copies } = await get("duplicates", params);
  const menu = queueMenu("duplicates", GROUPS, { differing: params.differing });
  if (!copies.length) {
    const none = params.differing
      ? "No copy shows what another withholds."
      : "No two documents were found to be copies.";
    return void fill(root, empty("Nothing to compare", none, menu));
  }
  const sides = [0, 1].map(() => ({ title: h("div.title"), pane: viewer() }));
  const disclosures = copies.flatMap((copy) => copy.withholds);
  const holder = (page) => copies.findIndex(({ document }) => document.pages.some((each) => samePage(each, page)));
  const choosers = h("div.stack");
  // For each side, a copy and one of its pages.
  let shown = recall("shown") ?? [
    [0, 0],
    [1, 0],
  ];

  async function showSide({ title, pane }, [copy, at]) {
    const { docid, pages } = copies[copy].document;
    const view = await get(`pages/${pageKey(pages[at])}/words`);
    const marks = (canvas) =>
      disclosures.map(({ page, box, shown_on, shown_box }) => [
        samePage(page, pages[at]) && canvas.box(box, ["given", "hollow", "hue-3"]),
        samePage(shown_on, pages[at]) && canvas.box(shown_box, "hit"),
      ]);
    const whole = h("a", { href: address("document", { id: docid, page: pageKey(pages[at]) }) }, "Open");
    fill(title, h("h1", place(view.this)), whole);
    fill(pane, new PageView(view.this).draw(marks).element);
  }

  async function show(wanted) {
    remember({ shown: (shown = wanted) });
    const names = copies.map(({ file, document }, at) => [
      String(at),
      `${file}, from p. ${number(document.pages[0][1])}`,
    ]);
    const chooser = ([copy], side) =>
      select(side ? "On the right" : "On the left", names, String(copy), (chosen) =>
        act(() => show(shown.with(side, [Number(chosen), 0]))),
      );
    fill(choosers, copies.length > 2 && shown.map(chooser));
    await Promise.all(sides.map((side, at) => showSide(side, shown[at])));
  }

  const turn = (by) =>
    show(shown.map(([copy, at]) => [copy, Math.min(Math.max(at + by, 0), copies[copy].document.pages.length - 1)]));
  const where = (page) => [holder(page), copies[holder(page)].document.pages.findIndex((each) => samePage(each, page))];
  const disclosure = ({ page, shown_on, text, code }) =>
    h(
      "button.hit-row",
      { onclick: () => act(() => show([where(page), where(shown_on)])) },
      h("span.muted.small", `Withheld on p. ${number(page[1])}${code && ` under ${code}`}, shown in another copy`),
      h("span", text),
    );
  const offset = Number(params.offset ?? 0);
  const panel = h(
    "aside.panel",
    menu,
    pagerOf("duplicates", params, total, 1),
    h("h2", `${number(copies.length)} copies of one document`),
    choosers,
    h(
      "p.muted",
      disclosures.length
        ? `${plural(disclosures.length, "passage")} withheld in one copy and shown in another.`
        : "None shows what another withholds.",
    ),
    h("div.disclosures", disclosures.map(disclosure)),
    keyButtons(screen, { ...TURNING, n: "Next copies", ...ZOOMING }),
  );
  fill(
    root,
    sides.map(({ title, pane }) => h("div.work-area", title, pane)),
    panel,
  );
  const together = (key) => [key, () => sides.forEach(({ pane }) => pane.keys[key]())];
  screen.keys = {
    ...Object.fromEntries(Object.keys(sides[0].pane.keys).map(together)),
    ArrowLeft: () => turn(-1),
    ArrowRight: () => turn(1),
    n: () => offset + 1 < total && go("duplicates", { ...params, offset: offset + 1 }),
  };
  await show(shown);
}

// Settling doubtful boxes, and adding, recoding and removing redactions.

import { act, save } from "../actions.js";
import { fill, go, h, number, pageBeside, pageFromKey, pageKey, plural, sure } from "../dom.js";
import { onNews, startJob } from "../news.js";
import { PageView, area, holds, viewable, viewer } from "../page-view.js";
import {
  TURNING,
  ZOOMING,
  button,
  empty,
  kbd,
  keyButtons,
  keysWhile,
  link,
  nothingRead,
  place,
  queueMenu,
  submitting,
} from "../parts.js";
import { Queue } from "../queue.js";
import { get } from "../server.js";

const QUEUES = [
  [{}, "Pages with doubtful boxes"],
  [{ which: "unexplained" }, "Pages that speak of withholding, with no box"],
  [{ which: "all" }, "Every page that withholds something"],
];
// For a box in each state: the heading, and what Enter does.
const PROMPTS = {
  drawn: ["A box is drawn", "Add a redaction"],
  doubtful: ["Is this a redaction?", "Yes, it is"],
  found: ["A redaction", "Save its codes"],
  confirmed: ["A person confirmed this", "Save its codes"],
};

const hue = ({ state }) => (state === "doubtful" ? "hue-2" : "hue-3");

export default async function redactions(screen) {
  const { root, params } = screen;
  if (!(await get("queues")).read) return void fill(root, nothingRead());
  const queue = new Queue("queues/redactions", params.page ? null : params);
  const menu = () =>
    queueMenu("redactions", [...QUEUES, ...(params.page ? [[params, "Through the file, in order"]] : [])], params);
  const pane = viewer();
  const title = h("div.title");
  const prompt = h("div.stack");
  const guide = keyButtons(screen, {
    ArrowUp: "Box before",
    ArrowDown: "Next box",
    ...TURNING,
    Escape: "Choose none",
    n: "Next page",
    ...ZOOMING,
  });
  const panel = h("aside.panel", menu(), prompt, guide);
  const codes = h("input", { placeholder: "Codes, such as (b)(6); (b)(7)(C)", "aria-label": "Codes", maxlength: 200 });
  // `chosen` is one of the page's boxes, or a drawn one, which has no state.
  let view, pageView, chosen;

  const doubtful = () => view.redactions.filter(({ state }) => state === "doubtful");

  async function change(action, what) {
    const { page, seen } = view.this;
    await save(
      `pages/${pageKey(page)}/redactions`,
      { action, box: chosen.box, codes: codes.value },
      { what, page, seen },
    );
    await open(page);
  }
  const remove = () => chosen?.state && change("remove", "a box is no redaction");
  const confirm = () =>
    chosen &&
    (chosen.state && chosen.state !== "doubtful"
      ? change("recode", `a redaction's codes are ${codes.value || "none"}`)
      : change("add", "a box is a redaction"));

  function describePage() {
    const advice = "Click a box to recode or remove it. Drag a box around one that was missed.";
    return [
      h("h2", `${plural(view.redactions.length - doubtful().length, "redaction")} on this page`),
      h("p.muted", advice),
      !params.page && !doubtful().length && button("Go on", keys.n, { key: "N", class: "primary" }),
    ];
  }

  function describeChosen() {
    const { box, state, confidence } = chosen;
    const [heading, action] = PROMPTS[state ?? "drawn"];
    return [
      h("h2", heading),
      new PageView(view.this).draw((crop) => crop.box(box, ["given", "hollow", hue(chosen)])).crop(box).element,
      state === "found" && h("p.muted.small", sure(confidence)),
      state === "doubtful" && h("p.muted.small", `Only ${sure(confidence)}, so it is not counted until you answer.`),
      h("form.stack", { onsubmit: submitting(confirm) }, codes, h("button.primary", action, kbd("Enter"))),
      state
        ? button("It is not a redaction", remove, { key: "⌫" })
        : h("p.muted.small", "Words inside it leave every search, picture and export at once."),
    ];
  }

  function draw(dragged = chosen?.box) {
    pageView.draw((canvas) => [
      view.redactions.map((each) => [
        canvas.box(each.box, [each.state === "doubtful" ? "suggested" : "given", "hollow", hue(each)]),
        canvas.tag(each.box, each.state === "doubtful" ? "redaction?" : each.codes, hue(each)),
      ]),
      dragged && canvas.box(dragged, "chosen"),
    ]);
  }

  function choose(entry) {
    chosen = entry;
    codes.value = entry?.codes ?? "";
    fill(prompt, viewable(view.this) && (chosen ? describeChosen() : describePage()));
    draw();
    pageView.reveal(".chosen");
  }

  async function open(page) {
    if (!page) {
      view = null;
      const none = empty(
        "Nothing left in this queue",
        "Any page's redactions can be edited from its document.",
        menu(),
        link("Audit them", "audits", { table: "redactions" }),
      );
      return void fill(root, queue.end(screen, menu()) || none);
    }
    view = await get(`pages/${pageKey(page)}/redactions`);
    queue.seek(page);
    const smallest = (point) =>
      view.redactions.filter(({ box }) => holds(box, point)).sort((one, other) => area(one.box) - area(other.box))[0];
    pageView = new PageView(view.this).onPointer({
      dragging: draw,
      dragged: (box) => choose({ box }),
      clicked: (point) => choose(smallest(point)),
    });
    const inDoubt = doubtful().length > 0 && `${doubtful().length} in doubt`;
    const left = queue.firstReply && `${number(queue.firstReply.left - queue.at)} left in the queue`;
    fill(title, h("h1", place(view.this)), h("span.muted", [inDoubt, left].filter(Boolean).join(" · ")));
    fill(pane, pageView.element);
    if (!panel.isConnected) fill(root, h("div.work-area", title, pane), panel);
    choose(doubtful()[0]);
  }

  const beside = (step) => pageBeside(view.this, step);

  function step(by) {
    const at = view.redactions.indexOf(chosen);
    const from = at < 0 && by < 0 ? 0 : at;
    choose(view.redactions.at((from + by) % view.redactions.length));
  }

  const keys = {
    Enter: confirm,
    Backspace: remove,
    Delete: remove,
    Escape: () => choose(),
    ArrowUp: () => step(-1),
    ArrowDown: () => step(1),
    ArrowLeft: () => beside(-1) && open(beside(-1)),
    ArrowRight: () => beside(1) && open(beside(1)),
    n: async () => (params.page ? go("redactions") : open(await (doubtful().length ? queue.skip() : queue.nextItem()))),
    ...pane.keys,
  };
  screen.keys = keysWhile(() => view, keys);
  // What an undone answer took off the page comes back only once the page has been read again.
  screen.revisit = async (page) => {
    await open(page);
    await startJob("apply");
  };
  onNews(root, (ended) => ended && view && !chosen && act(() => open(view.this.page)));
  await open(await queue.begin(params.page && pageFromKey(params.page)));
}

// One value at a time beside its page: to teach a column, settle doubtful values, audit, or correct one.

import { save } from "../actions.js";
import { fill, go, h, number, pageKey, plural, recall, remember, samePage } from "../dom.js";
import { startJob } from "../news.js";
import { PageView, centre, enclose, holds, viewer } from "../page-view.js";
import { TURNING, ZOOMING, button, empty, keyButtons, keysWhile, link, navigating, place } from "../parts.js";
import { fetchAhead } from "../pictures.js";
import { get, post } from "../server.js";
import { STATES, anchorKey, pageOf, provenance, valueForm, valueText } from "./value-editor.js";

const ENOUGH_EXAMPLES = 10;

function newColumn({ table, kind }) {
  const name = h("input", {
    placeholder: "Such as “date signed”",
    "aria-label": "Column name",
    maxlength: 100,
    required: true,
  });
  const onsubmit = navigating(() => go("values", { teach: name.value.trim(), table, kind }));
  setTimeout(() => name.focus());
  return empty(
    "Teach a column",
    "Name a new column, or one to teach further. Point at its value on about ten rows, and it is looked for in all the rest.",
    h("form.row", { onsubmit }, name, h("button.primary", "Start")),
    link("Cancel", "dataset"),
  );
}

async function learn({ table, kind }) {
  await startJob("training", { kinds: ["values"] });
  go("dataset", { table, kind });
}

export default async function values(screen) {
  const { root, params } = screen;
  if (params.new) return void fill(root, newColumn(params));
  const fetchQueue = () => post("queues/values", params);
  const pane = viewer(true);
  const title = h("div.title");
  const panel = h("aside.panel");
  const crop = h("div");
  const passed = new Set(recall("passed"));
  let queue = params.one ? { items: [] } : await fetchQueue();
  let item, view, pageView, form, pointed;

  async function finish() {
    item = null;
    remember({ item: null, passed: [] });
    if (params.one) return startJob("apply").then(() => history.back());
    const back = link("Back to the dataset", "dataset", { table: params.table });
    const skipped = passed.size > 0 && ` You skipped ${plural(passed.size, "value")}.`;
    const again = skipped && button("Go back to them", screen.reload);
    if (params.teach) {
      return fill(
        root,
        empty(
          "No more rows",
          [`${plural(queue.done, "value")} given.`, skipped],
          again,
          button("Learn it", () => learn(params), { class: "primary" }),
          back,
        ),
      );
    }
    await startJob("apply");
    const result = `${number(queue.right ?? 0)} of ${plural(queue.done, "value")} were right. The report says what that means for the rest.`;
    const heading = skipped
      ? "The end of this queue"
      : params.audit
        ? "The audit is complete"
        : "Nothing left to settle";
    return fill(
      root,
      empty(heading, [params.audit && result, skipped], again, back, link("Export and report", "export")),
    );
  }

  async function next() {
    const waiting = () => queue.items.find((each) => !passed.has(anchorKey(each.value)));
    if (!waiting() && !params.one) queue = await fetchQueue();
    await (waiting() ? open(waiting()) : finish());
  }

  async function store(answer) {
    const { anchor } = item.value;
    const said = answer.value ?? STATES[answer.state]?.toLowerCase() ?? (answer.right ? "right" : "wrong");
    const options = {
      what: `${anchor.column} is ${answer.withdraw ? "no longer corrected" : said}`,
      seen: view.this.seen,
      page: item,
    };
    const where = pointed ?? { page: pageOf(item.value) };
    const placed = anchor.table === "documents" ? { ...anchor, ...where } : anchor;
    if (params.audit) await save(`value-audits/${params.audit}/${item.number}`, answer, options);
    else if (answer.withdraw) await save("values/withdraw", { anchor }, options);
    else await save("values", { anchor: placed, ...answer }, options);
    const items = queue.items.filter((each) => anchorKey(each.value) !== anchorKey(item.value));
    queue = { ...queue, items, done: queue.done + 1, left: queue.left - 1 };
    await next();
  }

  function draw(dragged) {
    const { value } = item;
    const here = ({ page, box }) => box && samePage(page, view.this.page) && box;
    const box = pointed ? here(pointed) : here({ page: pageOf(value), box: value.box });
    pageView.draw((canvas) => [
      box && [canvas.box(box, "hit"), canvas.box(box, "chosen")],
      dragged && canvas.box(dragged, "chosen"),
    ]);
  }

  function point(words) {
    if (words.length && form) {
      pointed = { page: view.this.page, box: enclose(words.map(({ box }) => box)) };
      form.input.value = words.map(({ text }) => text).join(" ");
    }
    draw();
  }

  async function turnTo(page) {
    if (!page) return;
    view = await get(`pages/${pageKey(page)}/words`);
    pageView = new PageView(view.this).onPointer({
      dragging: draw,
      dragged: (box) => point(view.words.filter((word) => holds(box, centre(word.box)))),
      clicked: (at) => point(view.words.filter((word) => holds(word.box, at))),
    });
    const within = `Page ${view.pages.findIndex((each) => samePage(each, page)) + 1} of ${number(view.pages.length)} in this document`;
    fill(title, h("h1", place(view.this)), h("span.muted", within));
    fill(pane, pageView.element).scrollTo(0, 0);
    draw();
    pageView.overlay?.querySelector(".hit")?.scrollIntoView({ block: "center" });
  }

  function question() {
    const { value, why } = item;
    const pointing = h("p.muted", "Click its word on the page, drag a box around its words, or type it.");
    const shown = h("p.shown-value", valueText(value));
    if (params.teach) return [pointing, form.element];
    if (params.misfits)
      return [
        shown,
        h("p.note", `This correction settles nothing: ${why}.`),
        button("Take it back", () => store({ withdraw: true })),
      ];
    if (!params.audit) return [provenance(value), pointing, form.element];
    const right = button("That is right", () => store({ right: true }), { key: "R", class: "primary" });
    if (!form)
      return [
        h("p", value.box ? "Is the marked box a redaction?" : "Is every redaction on this page found?"),
        right,
        button("That is wrong", () => store({ right: false })),
      ];
    return [shown, right, h("h2", "If not, what is it?"), pointing, form.element];
  }

  async function open(wanted) {
    [item, pointed] = [wanted, null];
    remember({ item, passed: [...passed] });
    const editable = !params.misfits && item.value.anchor.table !== "redactions";
    // An audit's box starts empty, so that Enter cannot pass a value unseen.
    form = editable && valueForm(params.audit ? {} : item.value, store, params.one ? "Save" : "Save and go on");
    const enough = queue.done >= ENOUGH_EXAMPLES;
    const progress = params.teach
      ? `${number(queue.done)} given. About ${ENOUGH_EXAMPLES} are enough to start.`
      : `${number(queue.left ?? 0)} left`;
    fill(
      panel,
      h("h1", item.value.anchor.column),
      !params.one && h("p.muted.small", params.audit ? `Audit ${params.audit}: ${progress}` : progress),
      crop,
      question(),
      params.teach &&
        queue.done > 0 &&
        button("Learn it and fill the column", () => learn(params), { class: enough && "primary" }),
      keyButtons(screen, {
        ...TURNING,
        n: params.one ? "Go back" : "Skip",
        ...(form && { e: "Type it" }),
        ...ZOOMING,
        f: "Whole page",
      }),
    );
    if (!panel.isConnected) fill(root, h("div.work-area", title, pane), panel);
    await turnTo(pageOf(item.value));
    const { box } = item.value;
    fill(crop, box && new PageView(view.this).draw((canvas) => canvas.box(box, "hit")).crop(box).element).hidden = !box;
    fetchAhead(queue.items.slice(0, 3).map(({ value }) => pageOf(value)));
  }

  function skip() {
    passed.add(anchorKey(item.value));
    return params.one ? history.back() : next();
  }

  const beside = (step) => turnTo(view.pages[view.pages.findIndex((each) => samePage(each, view.this.page)) + step]);
  const keys = {
    Enter: () => form && form.submit(),
    r: () => params.audit && store({ right: true }),
    e: () => form && form.input.select(),
    n: skip,
    ArrowLeft: () => beside(-1),
    ArrowRight: () => beside(1),
    ...pane.keys,
  };
  screen.keys = keysWhile(() => item, keys);
  screen.revisit = async (earlier) => {
    if (!params.one) queue = await fetchQueue();
    await open(earlier);
  };
  if (params.one && !recall("item")) return go("dataset");
  await (recall("item") ? open(recall("item")) : next());
}

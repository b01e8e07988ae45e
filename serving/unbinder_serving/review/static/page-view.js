// A page on screen, with boxes over it. Boxes come as a viewer shows the page; a sideways scan is set upright here.

import { message } from "./actions.js";
import { fill, h, pageKey, sized, svg } from "./dom.js";
import { picture } from "./pictures.js";

const CAPTION_SHARE = 0.01;
const ZOOM_STEP = 1.25;
const MOST_ZOOM = 4;
const DRAG_PIXELS = 5;
// The least that a crop shows, across and down, as shares of the page's shorter side: enough to hold the value's label.
const CROP = [0.5, 0.18];
const CROP_MARGIN = 1.15;
const ASIDE_MILLISECONDS = 500;

export const area = ([x0, y0, x1, y1]) => (x1 - x0) * (y1 - y0);
export const centre = ([x0, y0, x1, y1]) => [(x0 + x1) / 2, (y0 + y1) / 2];
export const holds = ([x0, y0, x1, y1], [x, y]) => x0 <= x && x <= x1 && y0 <= y && y <= y1;
export const between = ([ax, ay], [bx, by]) => [Math.min(ax, bx), Math.min(ay, by), Math.max(ax, bx), Math.max(ay, by)];
export const enclose = (boxes) =>
  [0, 1, 2, 3].map((edge) => (edge < 2 ? Math.min : Math.max)(...boxes.map((box) => box[edge])));
export const viewable = (described) => described.status === "ok" || described.status === "blank";

export class PageView {
  /** `described` is the server's description of a page. One that is `aside` lets the main page go first. */
  constructor(described, { aside = false } = {}) {
    const key = pageKey(described.page);
    this.element = h("figure.page-view", { "data-page": key });
    if (!viewable(described)) {
      const why = described.status === "failed" ? `It could not be read: ${described.reason}` : "It is not read yet.";
      this.element.classList.add("unseen");
      fill(this.element, h("p", h("strong", "This page cannot be shown."), h("br"), why));
      return;
    }
    const { width, height, turn } = (this.frame = described.frame);
    [this.width, this.height] = turn % 180 ? [height, width] : [width, height];
    this.turning = new DOMMatrix()
      .translate(this.width / 2, this.height / 2)
      .rotate(turn)
      .translate(-width / 2, -height / 2);
    this.paper = svg("g", { transform: this.turning.toString() });
    this.overlay = svg("g");
    this.blurred = svg("image", { width: this.width, height: this.height, preserveAspectRatio: "none" });
    const label = `Page ${described.page[1]} of ${described.file}`;
    const attributes = { viewBox: `0 0 ${this.width} ${this.height}`, role: "img", "aria-label": label };
    this.canvas = svg("svg", attributes, this.blurred, this.paper, this.overlay);
    sized(fill(this.element, this.canvas), "--shape", this.width / this.height);
    // The thumbnail stands in for a picture that was not fetched ahead.
    const blur = () => this.paper.firstChild ?? this.blurred.setAttribute("href", `/review/pages/${key}/thumbnail`);
    setTimeout(blur);
    if (aside) setTimeout(() => this.element.isConnected && this.loadPicture(described), ASIDE_MILLISECONDS);
    else this.loadPicture(described);
  }

  async loadPicture({ page, reading }) {
    try {
      const found = await picture(page, reading);
      if (found.url) this.showPicture(found.url);
      else this.showWords(found);
    } catch (error) {
      this.caption(message(error.message));
    }
  }

  showPicture(href) {
    const { width, height } = this.frame;
    const onload = () => this.element.classList.add("sharp");
    this.paper.append(svg("image", { href, width, height, preserveAspectRatio: "none", onload }));
  }

  showWords({ why, words }) {
    const drawn = words.map(({ text, box }) => {
      const [x0, y0, x1, y1] = this.upright(box);
      if (text === "[REDACTED]") return svg("rect", { x: x0, y: y0, width: x1 - x0, height: y1 - y0 });
      const fitted = { "font-size": y1 - y0, textLength: x1 - x0, lengthAdjust: "spacingAndGlyphs" };
      return svg("text", { x: x0, y: y1 - (y1 - y0) * 0.2, ...fitted }, text);
    });
    this.blurred.replaceWith(svg("g.words", drawn));
    this.caption("Drawn from its words alone. ", message(why));
    this.element.classList.add("sharp");
  }

  caption(...text) {
    this.element.append(h("figcaption", text));
  }

  upright([x0, y0, x1, y1]) {
    const corners = [new DOMPoint(x0, y0), new DOMPoint(x1, y1)].map((point) => point.matrixTransform(this.turning));
    return between(...corners.map(({ x, y }) => [x, y]));
  }

  /** Where a pointer is, in the page's own units. */
  pointAt(event) {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(this.paper.getScreenCTM().inverse());
    return [Math.min(Math.max(x, 0), this.frame.width), Math.min(Math.max(y, 0), this.frame.height)];
  }

  /** `dragging` and `dragged` are given a box, and `clicked` a point and its event. */
  onPointer({ dragging, dragged, clicked }) {
    this.canvas?.classList.add("pointable");
    this.canvas?.addEventListener("pointerdown", (down) => {
      if (down.button !== 0) return;
      const start = this.pointAt(down);
      const watching = new AbortController();
      const listen = (name, handler) => addEventListener(name, handler, { signal: watching.signal });
      let box;
      listen("pointermove", (event) => {
        if (!box && Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) <= DRAG_PIXELS) return;
        dragging((box = between(start, this.pointAt(event))));
      });
      listen("pointercancel", () => watching.abort());
      listen("pointerup", (event) => {
        watching.abort();
        if (box) dragged(box);
        else clicked(start, event);
      });
    });
    return this;
  }

  /** Show only the surroundings of a box, if there is one. */
  crop(box) {
    if (!box || !this.canvas) return this;
    const edges = this.upright(box);
    const [[x, width], [y, height]] = [this.width, this.height].map((side, axis) => {
      const size = Math.min(
        side,
        Math.max(CROP[axis] * Math.min(this.width, this.height), CROP_MARGIN * (edges[axis + 2] - edges[axis])),
      );
      return [Math.min(Math.max(centre(edges)[axis] - size / 2, 0), side - size), size];
    });
    this.canvas.setAttribute("viewBox", [x, y, width, height].join(" "));
    return this;
  }

  box(box, classes, title) {
    const [x0, y0, x1, y1] = this.upright(box);
    const pad = this.width / 500;
    const place = { x: x0 - pad, y: y0 - pad, width: x1 - x0 + 2 * pad, height: y1 - y0 + 2 * pad, rx: pad };
    return svg("rect.box", { ...place, class: classes }, title ? svg("title", title) : null);
  }

  /** A box's name, above its corner. */
  tag(box, text, classes) {
    const [x, y] = this.upright(box);
    const size = Math.max(this.width, this.height) * CAPTION_SHARE;
    const place = { x, y: Math.max(size, y - size * 0.4), "font-size": size, "stroke-width": size / 3 };
    return svg("text.tag", { ...place, class: classes }, text);
  }

  /** From the edge of one box to the edge of the other. */
  tie(from, to, classes) {
    const [one, other] = [from, to].map((box) => this.upright(box));
    const nearest = ([x0, y0, x1, y1], [x, y]) => [Math.min(Math.max(x, x0), x1), Math.min(Math.max(y, y0), y1)];
    const [x1, y1] = nearest(one, centre(other));
    const [x2, y2] = nearest(other, [x1, y1]);
    return svg(
      "g.tie",
      { class: classes },
      svg("line", { x1, y1, x2, y2 }),
      svg("circle", { cx: x2, cy: y2, r: this.width / 400 }),
    );
  }

  /** `shapes` is called only when the page can be shown. */
  draw(shapes) {
    if (this.overlay) fill(this.overlay, shapes(this));
    return this;
  }

  reveal(selector) {
    this.overlay?.querySelector(selector)?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }
}

/** Where a page lies. It shows the whole page or, when `wide`, fills the width or more and scrolls. */
export function viewer(wide = false) {
  const element = h("div.viewer", { class: wide && "wide" });
  const width = () => element.querySelector(".page-view:not(.neighbour *)")?.offsetWidth ?? 0;
  let zoom = 1;

  function set(isWide, factor) {
    const middle = (element.scrollLeft + element.clientWidth / 2) / element.scrollWidth;
    const top = element.scrollTop / element.scrollHeight;
    element.classList.toggle("wide", (wide = isWide));
    sized(element, "--zoom", (zoom = Math.min(factor, MOST_ZOOM)));
    element.scrollTo(middle * element.scrollWidth - element.clientWidth / 2, top * element.scrollHeight);
  }

  /** A landscape page fills the width already, so it has to outgrow it. */
  function enlarge() {
    const before = width();
    set(true, 1);
    if (width() < before * ZOOM_STEP) set(true, ZOOM_STEP ** 2);
  }

  function toggle() {
    const before = width();
    if (wide) set(false, 1);
    if (width() >= before) enlarge();
  }

  const zoomIn = () => (wide ? set(true, zoom * ZOOM_STEP) : enlarge());
  const zoomOut = () => set(zoom > 1, Math.max(1, zoom / ZOOM_STEP));
  return Object.assign(element, { keys: { f: toggle, "+": zoomIn, "=": zoomIn, "-": zoomOut } });
}

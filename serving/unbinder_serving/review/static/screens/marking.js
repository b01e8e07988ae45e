// A page whose lines and regions can be chosen, by pointer or by keyboard.

import { svg } from "../dom.js";
import { PageView, area, centre, holds } from "../page-view.js";

export const OTHER = "other";
const WHOLE_PAGE_SHARE = 0.99;

export const suggestionOf = ({ label, source }) => (label && label !== OTHER && source !== "label" ? label : undefined);

export class Marking {
  /** What is chosen is one of: some `lines`, a drawn `box`, or a labelled `region`. */
  constructor(described, hue, changed, clickedRegion) {
    Object.assign(this, { pageView: new PageView(described), hue, changed, clickedRegion, cursor: -1 });
    this.choice = {};
    const dragging = (box) => {
      this.choice = { box };
      this.draw();
    };
    this.pageView.onPointer({ dragging, dragged: changed, clicked: (point, event) => this.click(point, event) });
  }

  /** The boxes that a label would be given to. */
  get boxes() {
    const { lines = [], box, region } = this.choice;
    return region?.boxes ?? (box ? [box] : lines.map((at) => this.view.lines[at].box));
  }

  /** One box of `other` around the page marks it as finished. */
  coversPage(region) {
    const { width, height } = this.pageView.frame;
    return region.label === OTHER && area(region.boxes[0]) >= WHOLE_PAGE_SHARE * width * height;
  }

  show(view) {
    this.view = view;
    this.choose({});
  }

  choose(choice) {
    this.choice = choice;
    this.changed();
    this.draw();
  }

  /** Move to the next line, or the one before; with `extend`, keep those chosen. */
  step(by, extend) {
    const at = Math.min(Math.max(this.cursor + by, 0), this.view.lines.length - 1);
    if (at < 0) return;
    this.cursor = at;
    if (extend) this.chooseLines([...(this.choice.lines ?? []), at]);
    else {
      const region = this.regionAt(centre(this.view.lines[at].box));
      this.choose(region ? { region } : { lines: [at] });
    }
    this.pageView.reveal(".chosen");
  }

  chooseLines(lines) {
    this.choose({ lines: [...new Set(lines)].sort((one, other) => one - other) });
  }

  regionAt(point) {
    const sizes = this.view.regions
      .filter((region) => !this.coversPage(region))
      .flatMap((region) => region.boxes.filter((box) => holds(box, point)).map((box) => [area(box), region]));
    return sizes.sort(([one], [other]) => one - other)[0]?.[1];
  }

  click(point, event) {
    const region = !event.shiftKey && this.regionAt(point);
    if (region) return this.clickedRegion(region);
    const at = this.view.lines.findIndex((line) => holds(line.box, point));
    const { lines = [] } = this.choice;
    if (at < 0) return this.choose({});
    const from = event.shiftKey && lines.length ? this.cursor : at;
    this.cursor = at;
    if (from === at && lines.includes(at)) return this.chooseLines(lines.filter((each) => each !== at));
    const { region: group } = this.view.lines[at];
    if (from === at && group !== null && suggestionOf(this.view.lines[at])) {
      return this.chooseLines([
        ...lines,
        ...this.view.lines.flatMap((line, each) => (line.region === group ? [each] : [])),
      ]);
    }
    const run = Array.from({ length: Math.abs(at - from) + 1 }, (_, step) => Math.min(from, at) + step);
    return this.chooseLines([...lines, ...run]);
  }

  draw() {
    const { lines, regions, links, suggested_links, words } = this.view;
    const { box } = this.choice;
    this.pageView.draw((pageView) => [
      lines.map((line, at) => {
        const suggested = suggestionOf(line);
        if (!suggested) return pageView.box(line.box, "line");
        const opens =
          line.region === null
            ? suggestionOf(lines[at - 1] ?? {}) !== suggested
            : lines.findIndex((each) => each.region === line.region) === at;
        const look = this.hue(suggested);
        return [
          pageView.box(line.box, ["line", "suggested", look]),
          opens && pageView.tag(line.box, `${suggested}?`, look),
        ];
      }),
      regions
        .filter((region) => !this.coversPage(region))
        .map((region) => {
          const look = region.fits ? this.hue(region.label) : "misfit";
          return svg(
            "g",
            region.boxes.map((each) => pageView.box(each, ["given", look])),
            pageView.tag(region.boxes[0], region.label, look),
          );
        }),
      suggested_links.map((link) => pageView.tie(link.key.at(-1), link.value[0], "suggested")),
      links.map((link) => pageView.tie(link.key.at(-1), link.value[0])),
      box && words.filter((word) => holds(box, centre(word))).map((word) => pageView.box(word, "hit")),
      this.boxes.map((each) => pageView.box(each, "chosen")),
    ]);
  }
}

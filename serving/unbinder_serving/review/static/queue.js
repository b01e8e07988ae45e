// The items that the server has handed to this browser, and where in them the person is.

import { plural, recall, remember, samePage } from "./dom.js";
import { button, empty } from "./parts.js";
import { post } from "./server.js";

const ITEMS_AHEAD = 2;

export class Queue {
  /** With no `wanted`, the queue is empty. */
  constructor(path, wanted) {
    this.path = path;
    this.wanted = wanted;
    this.address = location.hash;
    this.items = [];
    this.had = []; // the first page of every item fetched, with those that had nothing to do
    this.at = -1;
    this.reached = -1; // the furthest item that has been shown
    this.skipped = 0;
    this.asking = null;
    Object.assign(this, recall("queue"));
  }

  /** The page that this entry of the history last showed, or else `first`, or else the queue's first. */
  async begin(first) {
    return this.page ?? first ?? (await this.nextItem());
  }

  skip() {
    this.skipped += 1;
    return this.nextItem();
  }

  /** What to show once the queue has run out, if some of it was skipped. Coming back to it starts afresh. */
  end(screen, ...tools) {
    remember({ queue: null });
    const again = button("Go back to them", screen.reload, { class: "primary" });
    return (
      this.skipped > 0 &&
      empty("The end of this queue", `You skipped ${plural(this.skipped, "item")}.`, again, ...tools)
    );
  }

  get item() {
    return this.items[this.at];
  }

  get pages() {
    return this.item?.pages ?? [];
  }

  /** The page's place in the current item, or -1. Coming back to a page of an earlier item makes that current. */
  seek(page) {
    const holds = (item) => item.pages.some((each) => samePage(each, page));
    const found = this.items.slice(0, this.reached + 1).findLastIndex(holds);
    if (found >= 0) this.at = found;
    const { items, had, at, reached, skipped, firstReply } = this;
    if (location.hash === this.address) remember({ queue: { items, had, at, reached, skipped, firstReply, page } });
    return this.pages.findIndex((each) => samePage(each, page));
  }

  /** The pages that follow this one in the queue, as far as they are known. */
  ahead(page) {
    const later = this.items.slice(this.at + 1).flatMap((item) => item.pages);
    return [...this.pages.slice(this.pages.findIndex((each) => samePage(each, page)) + 1), ...later];
  }

  /** The first page of the next item; undefined when there are no more. */
  async nextItem() {
    if (this.at + 1 >= this.items.length) await this.ask();
    if (this.at + 1 >= this.items.length) return undefined;
    this.reached = Math.max(this.reached, ++this.at);
    // A failure here is met again, and shown, when the items run out.
    if (this.items.length - this.at <= ITEMS_AHEAD + 1) this.ask().catch(() => {});
    return this.pages[0];
  }

  async ask() {
    if (this.wanted) await (this.asking ??= this.fetchItems().finally(() => (this.asking = null)));
  }

  /** Fetch the next batch. An item can have nothing to label, as when its pages are all blank. A batch of those is not the queue's end. */
  async fetchItems() {
    const reply = await post(this.path, { ...this.wanted, skip: this.had });
    const useful = reply.items.filter((item) => item.pages.length);
    this.firstReply ??= reply;
    this.had.push(...reply.items.map((item) => item.first));
    this.items.push(...useful);
    if (reply.items.length && !useful.length) await this.fetchItems();
  }
}

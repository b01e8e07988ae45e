// What is happening on the server: its jobs, labels that wait to be applied, and other people's changes to one's own.

import { address, fill, h, number, pageKey, plural } from "./dom.js";
import { get, pause, person, post } from "./server.js";

const BUSY_MILLISECONDS = 600;
const IDLE_MILLISECONDS = 2500;
const [activity, notices] = ["activity", "notices"].map((id) => document.getElementById(id));
const listeners = new Map();
let asked = 0;

export const news = { jobs: [], waiting: false };
export const unfinished = (job) => !job.expires;

/** Call `listener` with each piece of news for as long as `element` is on the page. Its argument: did a job end? */
export const onNews = (element, listener) => void listeners.set(element, listener);

function showReplaced({ replaced, latest }, told) {
  if (!replaced.length) return localStorage.setItem(told, latest);
  if (notices.dataset.newest === String(replaced.at(-1).change)) return;
  notices.dataset.newest = replaced.at(-1).change;
  const read = () => {
    localStorage.setItem(told, notices.dataset.newest);
    fill(notices);
  };
  const people = [...new Set(replaced.map(({ by }) => by))].join(", ");
  const { page } = replaced.at(-1);
  // What is said of a person belongs to no page.
  const last = h(
    "a",
    { href: page[0] ? address("document", { id: "-", page: pageKey(page) }) : address("people") },
    "See the last",
  );
  const text = `${people} changed ${plural(replaced.length, "answer")} of yours. `;
  fill(notices, h("p.note", text, last, h("button.quiet", { onclick: read }, "Dismiss")));
}

function describe(job) {
  const { activity: doing, done, total } = job?.progress ?? {};
  return job && `${doing || "Working"}${total > 1 ? `: ${number(done)} of ${number(total)}` : "…"}`;
}

export async function fetchNews() {
  const [mine, told] = [++asked, `told ${person.workspace} ${person.name}`];
  const fresh = await get("news", { after: localStorage.getItem(told) }).catch(() => null);
  if (mine !== asked) return;
  activity.className = fresh ? "" : "failed";
  if (!fresh) return void fill(activity, "The server is not answering. Trying again…");
  const known = new Set(news.jobs.filter((job) => !unfinished(job)).map((job) => job.id));
  const ended = "latest" in news && fresh.jobs.some((job) => !unfinished(job) && !known.has(job.id));
  Object.assign(news, fresh);
  fill(activity, describe(news.jobs.find(unfinished)));
  showReplaced(fresh, told);
  for (const [element, listener] of listeners) {
    if (element.isConnected) listener(ended);
    else if (!document.body.matches("[aria-busy=true]")) listeners.delete(element);
  }
}

export async function pollNews() {
  for (;;) {
    await pause(news.jobs.some(unfinished) ? BUSY_MILLISECONDS : IDLE_MILLISECONDS);
    if (person.workspace && !document.hidden) await fetchNews();
  }
}

/** Ask for some long work, and return its job's id. */
export async function startJob(path, body) {
  const { job } = await post(path, body);
  await fetchNews();
  return job;
}

// Fetching pictures of pages, and keeping the last few. They stay in memory and never reach the browser's disk cache.

import { pageKey } from "./dom.js";
import { request } from "./server.js";

const CACHE_SIZE = 24;
const pictures = new Map();
let wanted = [];
let fetchingAhead = false;

async function load(key) {
  const response = await request(`pages/${key}/picture`);
  if (response.headers.get("content-type") !== "image/jpeg") {
    pictures.delete(key); // the original may be back next time
    return response.json();
  }
  return { url: URL.createObjectURL(await response.blob()), reading: response.headers.get("reading-key") };
}

/** Resolves to `{url}`, or to `{why, words}` where there is no picture. One from another `reading` may lack a redaction. */
export async function picture(page, reading) {
  const found = await cached(page);
  if (!found.url || found.reading === reading) return found;
  pictures.delete(pageKey(page));
  URL.revokeObjectURL(found.url);
  return cached(page);
}

function cached(page) {
  const key = pageKey(page);
  const found = pictures.get(key) ?? load(key);
  pictures.delete(key);
  pictures.set(key, found);
  found.catch(() => pictures.delete(key));
  if (pictures.size > CACHE_SIZE) {
    const [[oldest, dropped]] = pictures;
    pictures.delete(oldest);
    dropped.then(
      ({ url }) => URL.revokeObjectURL(url),
      () => {},
    );
  }
  return found;
}

/** One at a time, and after those on screen, so that a page someone is waiting for is never behind many. */
export async function fetchAhead(pages, count = 5) {
  wanted = pages.slice(0, count);
  if (fetchingAhead) return;
  fetchingAhead = true;
  await Promise.allSettled(pictures.values());
  while (wanted.length) await cached(wanted.shift()).catch(() => {});
  fetchingAhead = false;
}

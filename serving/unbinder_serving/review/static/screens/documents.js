// The documents, by type.

import { address, fill, h, number, plural, sure } from "../dom.js";
import { waitingNote } from "../job.js";
import { onNews } from "../news.js";
import { empty, fileAnd, heading, link, nothingRead, pagerOf, thumbnail, typeName } from "../parts.js";
import { get } from "../server.js";

export function standing({ confirmed_as, resplit, type, confidence }) {
  if (resplit || (confirmed_as && confirmed_as !== type)) return h("span.badge.disputed", "Change waiting");
  if (confirmed_as) return h("span.badge.confirmed", "✓ Confirmed");
  return type !== "unknown" && h("span.badge", sure(confidence));
}

const card = (each) =>
  h(
    "a.document-card",
    { href: address("document", { id: each.docid }) },
    thumbnail(each.first),
    h("strong", typeName(each.type)),
    h("span.muted.small", fileAnd(each.file, `p. ${number(each.first[1])}`)),
    h("span.row.spread.small", h("span.muted", plural(each.length, "page")), standing(each)),
  );

export default async function documents({ root, params, reload }) {
  onNews(root, (ended) => ended && reload());
  const { types, total, step, documents: listed } = await get("documents", params);
  if (!types.length) return void fill(root, heading("Documents"), nothingRead());
  const tab = (type, text, count) =>
    h(
      "a",
      { href: address("documents", { type }), "aria-current": type === (params.type ?? "") },
      text,
      h("span.count", number(count)),
    );
  const untyped = types.length === 1 && types[0][0] === "unknown";
  fill(
    root,
    heading("Documents", untyped && "These boundaries are a first guess. Label some pages and retrain to get types."),
    waitingNote(),
    h(
      "div.tabs",
      tab(
        "",
        "All",
        types.reduce((sum, [, count]) => sum + count, 0),
      ),
      types.map(([type, count]) => tab(type, typeName(type), count)),
    ),
    listed.length
      ? h("div.document-cards", listed.map(card))
      : empty("No documents here", "They may have been given another type.", link("All documents", "documents")),
    pagerOf("documents", params, total, step),
  );
}

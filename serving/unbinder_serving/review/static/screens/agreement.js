// How far the coders agree on each code.

import { fill, h, number, plural } from "../dom.js";
import { empty, heading, link, table } from "../parts.js";
import { get } from "../server.js";

// Krippendorff's own thresholds.
const RELIABLE = 0.8;
const TENTATIVE = 0.667;

function verdict(alpha) {
  if (alpha === null) return h("span.badge", "Cannot tell yet");
  if (alpha >= RELIABLE) return h("span.badge.confirmed", "Reliable");
  return alpha >= TENTATIVE ? h("span.badge", "Tentative") : h("span.badge.disputed", "Talk it over");
}

export default async function agreement({ root }) {
  const { agreement: codes, differences } = await get("agreement");
  const settle =
    differences > 0 && link(`Settle ${plural(differences, "difference")}`, "coding", { differences: 1 }, "primary");
  const rows = codes.map((each) => [
    each.code,
    number(each.given),
    number(each.differences),
    each.alpha?.toFixed(2) ?? "–",
    verdict(each.alpha),
  ]);
  const explained =
    "Alpha is Krippendorff's: 1 is full agreement and 0 is what chance would give. It comes from what each coder said alone, so settling a difference does not raise it. With few narratives it is rough.";
  fill(
    root,
    heading(
      "Agreement between coders",
      codes.length > 0 && `On the ${plural(codes[0].documents, "narrative")} that two people or more have coded.`,
      link("Back to coding", "coding"),
      settle,
    ),
    codes.length
      ? h(
          "section.card",
          table(["Code", "Given by anyone", "Coders differed", "Alpha", ""], rows),
          h("p.muted.small", explained),
        )
      : empty(
          "Nothing to compare yet",
          "Ask a colleague to open this app under their own name and code. Some of the narratives you have coded will be among theirs.",
        ),
  );
}

// A sentence with its verdict, its quotes, and links to their places in the sources.

import { badge, h, NEW_TAB } from "./dom.js";

export const VERDICTS = {
  supported: ["Supported", "good", "The source says so. That does not make it true."],
  inference: ["Inferred", "busy", "A conclusion drawn from these passages."],
  unconfirmed: ["Not confirmed", "caution", "No passage was found that says this."],
  contradicted: ["Contradicted", "alert", "The source says otherwise."],
  unreachable: ["Unreachable", "plain", "The source could not be read."],
  uncited: ["Uncited", "plain", "The sentence cites nothing."],
};

export function evidenceCard(claim) {
  const verdict = VERDICTS[claim.verdict];
  return h(
    "div.evidence",
    {},
    h("p.verdict", {}, badge(verdict), !claim.reason && h("span.soft", {}, claim.quoted ? "In the source’s own words." : verdict[2])),
    claim.reason && h("p.soft", { dir: "auto" }, claim.reason),
    !claim.quoted && h("p.sentence", { dir: "auto" }, claim.text),
    claim.passages.map((each) => passage(each, !claim.quoted)),
  );
}

// A name that is not UTF-8 cannot be decoded by decodeURIComponent, which would throw.
const fileName = (url) => new URLSearchParams(`name=${url.split("/").pop().replaceAll("+", "%2B").replaceAll("&", "%26")}`).get("name");

function passage({ source, url, place, link, quote }, isMarked) {
  const pieces = quote.map(({ text, matches }) => (matches && isMarked ? h("mark", {}, text) : text));
  const where = link ? h("a", { href: link, ...NEW_TAB }, `Open at ${new URL(link).host} ↗`) : h("bdi", { title: url }, url.startsWith("file:") ? `Your file ${fileName(url)}` : url);
  return h(
    "figure",
    {},
    pieces.length && h("blockquote", { dir: "auto" }, pieces),
    h("figcaption", {}, h("span", {}, source && h("b", {}, `[${source}] `), h("bdi", {}, place)), where),
  );
}

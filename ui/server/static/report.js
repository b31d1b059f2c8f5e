// The report, with the evidence for the chosen sentence beside it.

import { badge, button, fill, h, rendered } from "./dom.js";
import { evidenceCard, VERDICTS } from "./evidence.js";

const QUALITY = "Quality runs from 0 to 1. It is Footnote’s own estimate of the evidence that the search found, not of whether the report is right.";

/** `actions(claim, index)` gives the buttons to stand under a sentence's evidence. */
export function reportPanes({ html, claims, actions }, ...below) {
  const article = rendered("article.prose", html);
  const sentences = [...article.querySelectorAll("[data-claim]")];
  const count = h("span.soft");
  const content = h("div", { "aria-live": "polite" });
  let place = 0;

  const choose = (wanted) => {
    sentences[place].classList.remove("chosen");
    place = (wanted + sentences.length) % sentences.length;
    sentences[place].classList.add("chosen");
    count.textContent = `${place + 1} of ${sentences.length}`;
    const index = Number(sentences[place].dataset.claim);
    fill(content, evidenceCard(claims[index]), actions && h("div.actions", {}, actions(claims[index], index)));
  };
  const move = (label, sign, by) => {
    const go = () => {
      choose(place + by);
      sentences[place].scrollIntoView({ block: "nearest" });
    };
    return Object.assign(button(sign, go, ".quiet"), { ariaLabel: label });
  };
  const back = () => {
    pane.classList.remove("open");
    sentences[place].querySelector("button").focus();
  };
  const pane = h(
    "aside.pane",
    { id: "evidence", "aria-label": "Evidence", tabindex: -1, onkeydown: (event) => event.key === "Escape" && back() },
    h("div.row", {}, h("h2", {}, "Evidence"), count, move("Previous sentence", "↑", -1), move("Next sentence", "↓", 1),
      button("Close", back, ".quiet.close")),
    content,
  );

  sentences.forEach((sentence, index) => {
    const claim = claims[sentence.dataset.claim];
    sentence.classList.add(claim.verdict);
    marksAsButtons(sentence, claim);
    sentence.addEventListener("focusin", () => choose(index));
    sentence.addEventListener("click", (event) => {
      choose(index);
      pane.classList.add("open");
      if (event.target.closest("button")) pane.focus({ preventScroll: true });
      sentence.scrollIntoView({ block: "nearest" });
    });
  });
  const references = article.querySelector(".references");
  const jump = () => {
    Object.assign(references, { tabIndex: -1, ariaLabel: "References" }).focus({ preventScroll: true });
    references.scrollIntoView();
  };
  article.querySelector("header").append(tally(claims, references && button("Go to the references", jump, ".quiet.small")));
  const footer = article.querySelector("footer");
  if (/ · quality \d/.test(footer?.textContent)) footer.append(h("p", {}, QUALITY));
  for (const table of article.querySelectorAll(".table")) table.tabIndex = 0; // It may scroll.
  if (sentences.length) choose(0);
  return h("div.panes", {}, h("div", {}, article, below), sentences.length && pane);
}

/** A sentence's marks open its evidence. Only the first is a stop for the keyboard. */
export function marksAsButtons(sentence, claim) {
  const make = (text, index) =>
    h("button.mark", {
      type: "button",
      tabindex: index ? -1 : null,
      "aria-controls": "evidence",
      "aria-label": `${text} Evidence: ${VERDICTS[claim.verdict][0]}`,
    }, text);
  const marks = sentence.querySelectorAll(".mark");
  marks.forEach((mark, index) => mark.replaceWith(make(mark.textContent, index)));
  if (!marks.length) sentence.append(" ", make("[?]", 0));
}

function tally(claims, more) {
  const badges = Object.entries(VERDICTS).map(([verdict, [label, tone]]) => {
    const n = claims.filter((claim) => claim.verdict === verdict).length;
    return n && badge([`${n} ${label.toLowerCase()}`, tone]);
  });
  return h("p.tally", {}, badges, more);
}

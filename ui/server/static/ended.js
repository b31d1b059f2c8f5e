// A finished report or table, and all that can be done with it.

import { get, post, runPath } from "./api.js";
import { followUp } from "./chat.js";
import { advice, button, fill, h, lineForm, stateBadge, when } from "./dom.js";
import { arrivedAt, editor, editSheet } from "./editing.js";
import { exportSheet } from "./export.js";
import { putAt } from "./place.js";
import { reportPanes } from "./report.js";
import { runAddress } from "./sidebar.js";
import { addSheet } from "./table.js";
import { canUndo, versionsPanel } from "./versions.js";

const SMOOTH = "Smooth the transitions where a sentence was removed, and change nothing else";

export async function ended(page, status, progress, again, signal) {
  const { id } = status;
  const [report, versions, sections] = await Promise.all(["report", "versions", "sections"].map((part) => get(runPath(id, part))));
  const isTable = sections.some(({ role }) => role === "evidence");
  const noun = isTable ? "table" : "report";
  const newest = versions.at(-1).id;
  const numbered = (text) => versions.reduceRight((told, each) => told.replaceAll(each.id, `Version ${each.number}`), text);
  const arrival = arrivedAt(id);
  const { strip, start, pending } = editor(id, signal, report.claims);
  const undo = () => start(runPath(id, "undo"));
  const named = (label, ariaLabel, work) => Object.assign(button(label, work, ".quiet.small"), { ariaLabel });
  const remove = (what) => () => start(runPath(id, "remove"), what);
  const drop = (source) => named(`Drop source [${source}]`, null, remove({ source }));
  const actions = (claim, sentence) => [named("Remove the sentence", null, remove({ sentence })), [...new Set(claim.passages.map(({ source }) => source))].map(drop)];

  const tools = h("div.tools", {},
    status.resumable && button("Have the model write it", () => post(runPath(id, "resume"), { ask_questions: true }).then(again)),
    !isTable && button("Edit", () => editSheet(id, start)),
    id === newest && [
      isTable ? button("Add rows or columns", () => addSheet(id, start, signal)) : button("What has changed since?", () => start(runPath(id, "update"))),
      canUndo(versions, id) && button("Undo", undo),
    ],
    id !== newest && button("Restore this version", () => start(runPath(id, "restore"))),
    button("Export", () => exportSheet(id, true, isTable ? "xlsx" : "pdf", { title: panes.querySelector("h1").textContent, pending }), ".primary"));
  const ask = h("section.card.follow-up", {}, h("h2", {}, `Ask about this ${noun}`),
    lineForm("Question", "It is answered in chat, from these sources", "Ask", (text) => followUp(id, text), `ask:${id}`));
  const course = h("details.course", {}, h("summary", {}, "How the research went"), progress.steps, h("p.soft", {}, status.message));
  const panes = reportPanes({ ...report, actions: !isTable && actions }, ask, course);

  const headings = panes.querySelectorAll("article > :is(h2, h3)");
  sections.filter(({ heading }) => heading).forEach((section, index) => {
    if (!section.can_change) return;
    const line = h("div.headed");
    headings[index].dataset.section = section.number;
    headings[index].replaceWith(line);
    fill(line, headings[index], named("Edit", `Edit “${section.heading}”`, () => editSheet(id, start, section)));
  });
  for (const entry of isTable ? [] : panes.querySelectorAll(".references li")) {
    entry.append(" ", named("Drop", `Drop reference ${entry.value}`, remove({ source: entry.value })));
  }
  const told = arrival && h("div.told", { "data-focus": true, tabindex: -1 },
    h("p", {}, "Saved as a new version."), arrival.notes.map((text) => advice(numbered(text), "div.notice")));
  const isInPlace = Boolean(arrival?.place) && putAt(panes, arrival.place, told);
  const panel = versions.length > 1 && versionsPanel(versions, id, Boolean(arrival) && !isInPlace && !isTable);
  if (isInPlace) {
    const cut = sections.find((section) => section.can_change && section.heading === arrival.place.cutFrom);
    const smooth = () => start(runPath(id, "revise"), { request: SMOOTH, section: cut.number });
    const compare = () => Object.assign(panel, { open: true }).querySelector("summary").focus();
    told.append(...(cut ? [h("p", {}, "The text around the removed sentence was not reworded. Check that it still reads well.")] : []),
      h("div.actions", {}, cut && named("Smooth this section", null, smooth), named("Show what changed", null, compare), canUndo(versions, id) && named("Undo this change", null, undo)));
  }
  page.tabIndex = -1;
  fill(
    page,
    h("div.bar", {}, stateBadge(status.status), h("span.soft", {}, when(status.timestamp)), tools),
    strip,
    id !== newest && h("p.notice", {}, `This is an older version of the ${noun}.${isTable ? "" : " An edit made here starts from it."} `, h("a", { href: runAddress(newest) }, "Open the newest")),
    !isInPlace && told,
    panel,
    panes,
  );
  if (isInPlace) told.scrollIntoView({ block: "center" });
}

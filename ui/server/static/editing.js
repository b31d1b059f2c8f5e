// Changes to a report. Each is followed on the report's own page, which gives way to the new version.

import { follow, get, post, runPath } from "./api.js";
import { action, advice, button, composer, fill, h, isUnderWay, stateBadge } from "./dom.js";
import { placeIn } from "./place.js";
import { field, sheet } from "./sheet.js";
import { runAddress } from "./sidebar.js";
import { recall, remember } from "./typed.js";

const WAITING = "Waiting for its turn";
let arrival;

/** If the user has just come from the change that made this version: its `notes`, and the `place` where they were. */
export function arrivedAt(id) {
  const found = arrival?.id === id ? arrival : null;
  arrival = null;
  return found;
}

const VERBS = { expand: "Expand a section", update: "Look for what has changed", undo: "Undo", restore: "Restore this version" };

/**
 * `strip` tells how the change in hand is going, and `pending()` names it.
 * `start` takes the keys of the typed words, which stay until they have had their effect.
 */
export function editor(id, signal, claims) {
  const key = `editing:${id}`;
  const strip = h("div.working", { tabindex: -1 });
  let reopen;

  const inWords = ({ verb, body: { request, sentence, source } = {} }) => {
    if (verb !== "remove") return request ?? VERBS[verb] ?? "Add rows or columns";
    return sentence != null ? `Remove “${claims[sentence].text}”` : source ? `Drop source [${source}]` : "Remove a section";
  };
  const watch = (job) => {
    const { ticket, keys, body = {} } = job;
    const page = strip.parentElement;
    if (signal.aborted) return;
    const doing = h("span", { role: "status" }, WAITING);
    get("/api/research?limit=8").then(({ runs }) => {
      const ahead = runs.find((run) => isUnderWay(run.status) && run.status !== "queued" && run.id !== ticket);
      if (ahead && doing.textContent === WAITING) fill(doing, `Waiting until “${ahead.topic}” is done`);
    }, () => {});
    const going = page.querySelector(`[data-claim="${body.sentence}"]`);
    going?.classList.add("going");
    page.querySelector(".told")?.remove(); // It spoke of the change before.
    const state = h("span", {}, stateBadge("queued"));
    let notes;
    const conclude = action(async () => {
      remember(key, null);
      const status = await get(runPath(ticket, "status")).catch(() => ({ message: "The change was interrupted. Ask for it again." }));
      if (status.has_report) {
        keys.forEach((name) => remember(name, null));
        arrival = { id: status.id, notes, place: placeIn(page, going, body.section) };
        return (location.hash = runAddress(status.id));
      }
      going?.classList.remove("going");
      const isRefused = status.status !== "complete";
      const told = h("div", { role: isRefused ? "alert" : "status" }, advice(status.message.replaceAll(id, "this report")), notes.map((text) => advice(text, "div.notice")));
      const hadFocus = strip.contains(document.activeElement);
      fill(strip, told, isRefused && keys.length && reopen && button("Reword it", reopen), button("Dismiss", () => fill(strip).parentElement.focus(), ".quiet"));
      if (hadFocus) strip.focus({ preventScroll: true });
    });
    const onMessage = ({ message, details: { kind } }) => {
      if (kind === "question") location.hash = runAddress(ticket);
      if (["warning", "note"].includes(kind)) notes.push(message);
      if (kind === "phase") fill(doing, message), fill(state, stateBadge("running"));
      if (["end", "refusal"].includes(kind)) conclude();
    };
    fill(strip, h("bdi.change", {}, inWords(job)), state, doing, h("a", { href: runAddress(ticket) }, "Details"), button("Stop", () => post(runPath(ticket, "stop"))));
    follow(`/ws/research/${ticket}`, signal, { onOpen: () => (notes = []), onMessage });
  };
  const start = async (path, body, keys = [], again = null) => {
    if (recall(key)) throw new Error("Another change is under way. Wait for it, or stop it.");
    const job = { ticket: (await post(path, body)).id, keys, verb: path.split("/").pop(), body };
    reopen = again;
    remember(key, job);
    watch(job);
    setTimeout(() => strip.focus({ preventScroll: true })); // After a dialog has closed.
  };
  // One that made its version while the user was elsewhere must not lead them away from this one.
  const left = recall(key);
  if (left) {
    get(runPath(left.ticket, "status")).catch(() => ({})).then(({ has_report: isMade }) =>
      isMade ? [key, ...left.keys].forEach((name) => remember(name, null)) : watch(left));
  }
  return { strip, start, pending: () => recall(key) && inWords(recall(key)) };
}

/** Ask for a change to the whole report, or to one `section`. */
export function editSheet(id, start, section) {
  const keep = `edit:${id}:${section?.number ?? ""}`;
  const words = composer({ rows: 3, keep, limit: 2000 });
  const hint = section
    ? "Such as “less technical”, or “as a table”. The other sections stay word for word."
    : "Such as “a one-page brief for patients”, “what about costs?”, “in Spanish”, or “add https://…”.";
  const shortcuts = section
    ? { ...(section.can_expand && { "Expand it": ["expand", { section: section.number }] }), "Remove it": ["remove", { section: section.number }] }
    : Object.fromEntries(["Make it shorter", "Make it longer"].map((request) => [request, ["revise", { request }]]));
  const quick = Object.keys(shortcuts).map((label) => h("button", { formnovalidate: true, value: label }, label));
  const content = [field("What should change?", words, hint), h("div.shortcuts", {}, h("span.soft", {}, "Or"), quick),
    h("p.soft", {}, "New sentences are checked like the rest. This version is kept, and you can undo the change.")];
  sheet(section ? `Edit “${section.heading}”` : "Edit the report", content, [h("button.primary", {}, "Make the change")], (pressed) => {
    const [verb, body] = shortcuts[pressed?.value] ?? [];
    if (verb) return start(runPath(id, verb), body);
    return start(runPath(id, "revise"), { request: words.value, section: section?.number }, [keep], () => editSheet(id, start, section));
  });
}

// Changes to a report. Each is followed on the report's own page, which gives way to the new version.

import { follow, get, post, runPath } from "./api.js";
import { action, advice, button, composer, fill, h, stateBadge } from "./dom.js";
import { field, sheet } from "./sheet.js";
import { runAddress } from "./sidebar.js";
import { recall, remember } from "./typed.js";

let arrival;

/** What the change that made this version had to say, if the user has just come from it. */
export function arrivedAt(id) {
  const notes = arrival?.id === id ? arrival.notes : null;
  arrival = null;
  return notes;
}

/** `strip` tells how the change in hand is going. `start` takes the keys of the typed words, which stay until they have had their effect. */
export function editor(id, signal) {
  const key = `editing:${id}`;
  const strip = h("div.working", { tabindex: -1 });
  let reopen;

  const watch = ({ ticket, keys }) => {
    const doing = h("span", { role: "status" }, "Waiting for its turn");
    const state = h("span", {}, stateBadge("queued"));
    let notes;
    const conclude = action(async () => {
      remember(key, null);
      const status = await get(runPath(ticket, "status")).catch(() => ({ message: "The change was interrupted. Ask for it again." }));
      if (status.has_report) {
        keys.forEach((name) => remember(name, null));
        arrival = { id: status.id, notes };
        return (location.hash = runAddress(status.id));
      }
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
    fill(strip, state, doing, h("a", { href: runAddress(ticket) }, "Details"), button("Stop", () => post(runPath(ticket, "stop"))));
    follow(`/ws/research/${ticket}`, signal, { onOpen: () => (notes = []), onMessage });
  };
  const start = async (path, body, keys = [], again = null) => {
    if (recall(key)) throw new Error("Another change is under way. Wait for it, or stop it.");
    const job = { ticket: (await post(path, body)).id, keys };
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
  return { strip, start };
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

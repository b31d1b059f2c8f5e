// One run: its progress while it works, and then its report or why it has none.

import { follow, get, isConnected, onConnection, post, runPath } from "./api.js";
import { action, advice, button, fill, h, isUnderWay, lineForm, stateBadge, toast, when } from "./dom.js";
import { ended } from "./ended.js";
import { exportSheet } from "./export.js";
import { questionForm } from "./plan.js";
import { Progress } from "./progress.js";
import { refreshSidebar, runAddress } from "./sidebar.js";

export async function runView(page, leaving, id) {
  const status = await get(runPath(id, "status"));
  if (leaving.aborted) return;
  // Work that makes its own log is known by a ticket at first, which ends with the server.
  const name = (known) => known !== id && history.replaceState(null, "", runAddress((id = known)));
  name(status.id);
  const outdated = new AbortController();
  const signal = AbortSignal.any([leaving, outdated.signal]);
  const progress = new Progress();
  const redraw = action(async () => {
    try {
      await runView(page, leaving, id);
    } catch (error) {
      if (!isConnected()) return; // The banner says so, and this is tried again.
      if (error.status !== 404) throw error;
      fill(page, h("h1", { dir: "auto" }, status.topic), h("p.card", {}, "This was deleted, or the server ended before anything of it was saved."));
    }
    outdated.abort();
    refreshSidebar();
    if (leaving.aborted) return;
    const first = page.querySelector("[data-focus]") ?? page.parentElement;
    first.focus({ preventScroll: true });
    scrollTo(0, 0);
  });
  const again = () => redraw();
  let listener = { onOpen: () => progress.clear(), onMessage: (message) => progress.take(message) };
  if (isUnderWay(status.status)) listener = underWay(page, status, progress, name, again);
  else if (status.has_report) await ended(page, status, progress, again, signal);
  else withoutReport(page, status, progress, again);
  follow(`/ws/research/${encodeURIComponent(id)}`, signal, listener);
  if (status.has_report && !isUnderWay(status.status)) return;

  // No socket tells of a run that another tab resumes, or that a terminal works on.
  const gist = (state) => isUnderWay(state.status) || state.status;
  const compare = () => get(runPath(id, "status")).then((now) => gist(now) === gist(status) || again(), (error) => error.status === 404 && again());
  const timer = setInterval(compare, 4000);
  signal.addEventListener("abort", () => clearInterval(timer));
  onConnection((isUp) => isUp && compare(), signal);
}

function underWay(page, { id, topic, status, timestamp }, progress, name, onEnd) {
  const state = h("span", {}, stateBadge(status));
  const title = h("h1", { dir: "auto" }, topic);
  const question = h("div");
  const tell = (verb, confirmation, body) => post(runPath(id, verb), body).then(() => toast(confirmation));
  const write = button("Write now", async () => {
    await tell("write", "The search ends here, and the report is written from what it has found.");
    progress.panel.focus(); // Not on Stop, where a second Enter would end the run.
  }, ".if-online");
  const stop = button("Stop", () => tell("stop", "Stopping. What is done is kept."), ".if-online");
  const direct = lineForm("Direction", "Steer it, such as “more on costs”", "Steer",
    (direction) => tell("direct", "The run will take that up before its next step.", { direction }), `direction:${id}`);

  const onMessage = (message) => {
    const { kind, status: ending } = message.details;
    progress.take(message);
    if (kind === "run" && message.details.id) {
      name(message.details.id);
      title.textContent = message.details.topic;
    }
    if (kind === "question") fill(question, questionForm(id, message.message, message.details)).firstChild.focus();
    if (kind === "answer") {
      if (question.contains(document.activeElement)) progress.panel.focus();
      fill(question);
    }
    const next = { queue: "queued", run: "running", answer: "running", question: "waiting" }[kind];
    if (next) {
      fill(state, stateBadge((status = next)));
      refreshSidebar();
    }
    progress.board.hidden = status === "waiting";
    direct.hidden = status === "waiting" || progress.isTable;
    write.hidden = direct.hidden || !progress.isSearching;
    if (kind !== "end") return;
    if (ending !== "running") return onEnd();
    fill(progress.panel.parentElement, message.message);
    write.hidden = stop.hidden = true;
  };
  fill(
    page,
    h("div.bar", {}, state, h("span.soft", {}, h("time", {}, when(timestamp))), write, stop),
    title,
    h("section.card.progress.if-online", { "aria-label": "Progress" }, progress.panel, direct),
    progress.warnings,
    question,
    progress.board,
    course(progress),
  );
  const onOpen = () => {
    progress.clear();
    fill(question);
  };
  return { onOpen, onMessage };
}

function withoutReport(page, { id, topic, status, timestamp, message, resumable, follows, sources }, progress, again) {
  const resume = button(status === "failed" ? "Try again" : "Resume", () => post(runPath(id, "resume"), { ask_questions: true }).then(again), ".primary.if-online");
  const kept = sources > 0 && button("Export", () => exportSheet(id, false));
  const back = follows && h("a", { href: runAddress(follows) }, "Back to the report");
  fill(
    page,
    h("div.bar", {}, stateBadge(status), h("span.soft", {}, when(timestamp)), back, kept, resumable && resume),
    h("h1", { dir: "auto" }, topic),
    h(`section.card.reason.${status}`, { "aria-label": "How it ended" }, advice(message), progress.warnings),
    progress.board,
    course(progress),
  );
}

const course = (progress) => h("details.log", {}, h("summary", {}, "Every step so far"), progress.steps);

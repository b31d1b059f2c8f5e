// One run: its progress while it works, and then its report.

import { follow, get, post, runPath } from "./api.js";
import { action, button, fill, h, lineForm, stateBadge, toast, when } from "./dom.js";
import { ended } from "./ended.js";
import { questionForm } from "./plan.js";
import { Progress } from "./progress.js";
import { refreshSidebar, runAddress } from "./sidebar.js";

export async function runView(page, signal, id) {
  const status = await get(runPath(id, "status"));
  // Work that makes its own log is known by a ticket at first, which ends with the server.
  if (status.id !== id && !signal.aborted) history.replaceState(null, "", runAddress((id = status.id)));
  const progress = new Progress();
  const path = `/ws/research/${encodeURIComponent(id)}`;
  const again = () => runView(page, signal, id);
  if (["queued", "running", "waiting"].includes(status.status)) {
    const onEnd = action(async () => {
      await again();
      refreshSidebar();
      page.parentElement?.focus({ preventScroll: true });
      scrollTo(0, 0);
    });
    follow(path, signal, underWay(page, status, progress, onEnd));
  } else {
    await ended(page, status, progress, again, signal);
    follow(path, signal, { onOpen: () => progress.clear(), onMessage: (message) => progress.take(message) });
  }
}

function underWay(page, { id, topic, status, timestamp }, progress, onEnd) {
  const state = h("span", {}, stateBadge(status));
  const question = h("div");
  const tell = (verb, confirmation, body) => post(runPath(id, verb), body).then(() => toast(confirmation));
  const write = button("Write now", () => tell("write", "The report will be written from what has been read."));
  const stop = button("Stop", () => tell("stop", "Stopping. The run can be resumed."));
  const direct = lineForm("Direction", "Steer it, such as “more on costs, skip the history”", "Steer",
    (direction) => tell("direct", "The run will take that up before its next step.", { direction }));
  let edited;

  const ask = (message, details) => {
    // The engine shows an edited plan once more. If it is as the user left it, they have approved it.
    const isApproved = edited?.join("\n") === details.queries.join("\n");
    edited = null;
    if (isApproved) return action(() => post(runPath(id, "approve")))();
    fill(question, questionForm(id, message, details, (queries) => (edited = queries)));
    question.firstChild.focus();
  };
  const onMessage = (message) => {
    const { kind } = message.details;
    progress.take(message);
    if (kind === "question") ask(message.message, message.details);
    if (kind === "answer") fill(question);
    const next = { queue: "queued", run: "running", answer: "running", question: "waiting" }[kind];
    if (next) {
      fill(state, stateBadge(next));
      write.hidden = direct.hidden = next === "waiting";
      refreshSidebar();
    }
    if (message.type === "error") toast(message.message, true);
    if (kind !== "end") return;
    if (message.details.status === "running") fill(progress.panel.parentElement, message.message);
    else onEnd();
  };
  fill(
    page,
    h("div.bar", {}, state, h("span.soft", {}, when(timestamp)), write, stop),
    h("h1", { dir: "auto" }, topic),
    h("section.card.progress", { "aria-label": "Progress" }, progress.panel, direct),
    question,
    progress.steps,
  );
  const onOpen = () => {
    progress.clear();
    fill(question);
  };
  return { onOpen, onMessage };
}

// A run that has ended: its report, or why it has none.

import { get, post, runPath } from "./api.js";
import { followUp } from "./chat.js";
import { button, fill, h, lineForm, stateBadge, when } from "./dom.js";
import { exportMenu } from "./export.js";
import { reportPanes } from "./report.js";
import { runAddress } from "./sidebar.js";

export async function ended(page, status, progress, again) {
  const { id, has_report: hasReport } = status;
  const [report, menu] = await Promise.all([hasReport && get(runPath(id, "report")), exportMenu(id, hasReport)]);
  const resume = button(hasReport ? "Have the model write it" : "Resume", () => post(runPath(id, "resume"), { ask_questions: true }).then(again), ".primary");
  const earlier = status.follows && h("a", { href: runAddress(status.follows) }, "Earlier version");
  const bar = h("div.bar", {}, stateBadge(status.status), h("span.soft", {}, when(status.timestamp)), earlier, status.resumable && resume, menu);
  if (!report) {
    return fill(page, bar, h("h1", { dir: "auto" }, status.topic), h("p.card", {}, status.message), progress.steps);
  }
  const more = h(
    "section.card.follow-up",
    { "aria-label": "Follow up" },
    h("h2", {}, "Follow up"),
    lineForm("Follow-up", "“What about …?”, “Expand the second section”, or a question", "Send", (text) => followUp(id, text)),
    h("div.row", {}, ["Make it shorter", "Make it longer"].map((text) => button(text, () => followUp(id, text), ".quiet"))),
  );
  const course = h("details.course", {}, h("summary", {}, "How the research went"), progress.steps, h("p.soft", {}, status.message));
  fill(page, bar, reportPanes(report, more, course));
}

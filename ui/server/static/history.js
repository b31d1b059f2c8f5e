// The saved runs, to search, open and resume.

import { get, post, runPath } from "./api.js";
import { button, counted, fill, h, stateBadge, toast, when } from "./dom.js";
import { runAddress } from "./sidebar.js";

const PAGE = 50;

export async function historyView(page) {
  const results = h("div");
  const summary = h("p.soft", { role: "status" });
  let timer;
  let latest;

  const load = async (limit = PAGE) => {
    const words = input.value.trim();
    const asked = (latest = get(`/api/research?${new URLSearchParams({ words, limit })}`));
    const { runs, has_more: hasMore, warnings } = await asked;
    if (asked !== latest) return;
    const none = words ? "No run has those words." : "No run has been saved yet.";
    summary.textContent = runs.length ? `${hasMore ? "The latest " : ""}${counted(runs.length, "run")}` : none;
    fill(
      results,
      h("ul.runs", {}, runs.map(row)),
      hasMore && button("Show more", () => load(limit + PAGE)),
      warnings.map((text) => h("p.notice", {}, text)),
    );
  };
  const oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(() => load().catch((error) => toast(error.message, true)), 200);
  };
  const label = "Search topics and reports";
  const input = h("input", { type: "search", maxlength: 200, "aria-label": label, placeholder: label, oninput });
  await load();
  fill(page, h("h1", {}, "History"), input, summary, results);
}

function row(run) {
  const href = runAddress(run.id);
  const facts = [when(run.timestamp), counted(run.sources, "source"), run.request && `Follow-up: ${run.request}`];
  const resume = button("Resume", () => post(runPath(run.id, "resume")).then(() => (location.hash = href)));
  resume.ariaLabel = `Resume ${run.topic}`;
  return h(
    "li",
    {},
    h("div", {}, h("a", { href, dir: "auto" }, run.topic), h("p.soft", {}, facts.filter(Boolean).join(" · "))),
    run.resumable && resume,
    stateBadge(run.status),
  );
}

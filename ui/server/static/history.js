// The saved reports, each with its versions: to search, open, resume and delete.

import { call, get, post, runPath } from "./api.js";
import { action, badge, button, confirmLosses, counted, fill, h, isUnderWay, refill, stateBadge, toast, when } from "./dom.js";
import { refreshSidebar, runAddress } from "./sidebar.js";
import { typed } from "./typed.js";

const PAGE = 50;

export async function historyView(page, signal) {
  const results = h("div");
  const summary = h("p.soft", { role: "status", tabindex: -1 });
  let [limit, latest, shown, timer] = [PAGE];

  const load = async () => {
    if (signal.aborted || !input.validity.valid) return;
    const words = input.value.trim();
    const asked = (latest = get(`/api/research?${new URLSearchParams({ words, limit, grouped: true })}`));
    const listing = await asked;
    const state = JSON.stringify([words, listing]);
    if (asked !== latest || state === shown) return;
    shown = state;
    const { runs, has_more: hasMore, warnings } = listing;
    const none = words ? "No report has all those words. Only whole words are found, so type each one out." : "No report has been saved yet.";
    summary.textContent = runs.length ? `${hasMore ? "The latest " : ""}${counted(runs.length, "report")}` : none;
    const more = async () => {
      limit += PAGE;
      await load();
      results.querySelectorAll(".runs > li > .entry a")[runs.length]?.focus();
    };
    const unfolded = [...results.querySelectorAll("details[open]")].map((each) => each.dataset.id);
    refill(
      results,
      h("ul.runs", {}, runs.map((run) => report(run, remove, unfolded.includes(run.id)))),
      hasMore && button("Show more", more),
      warnings.map((text) => h("p.notice", {}, text)),
    );
  };
  const remove = async (run, versions, title) => {
    const losses = await get(`${runPath(run.id, "deletion")}?versions=${versions}`);
    if (!(await confirmLosses(title, losses))) return;
    toast("Deleting…");
    await call("DELETE", `/api/research/${encodeURIComponent(run.id)}?versions=${versions}`);
    await Promise.all([load(), refreshSidebar()]);
    toast("Deleted.");
    summary.focus();
  };
  const oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(action(load), 200);
  };
  const label = "Search topics and reports";
  const input = typed(h("input", { type: "search", "aria-label": label, placeholder: label, dir: "auto", oninput }), { keep: "history", limit: 200 });
  await load();
  addEventListener("runs-changed", action(load), { signal });
  fill(page, h("h1", {}, "History"), input, summary, results);
}

function report(run, remove, open) {
  const [noun, versions] = [run.is_table ? "table" : "report", [run, ...run.earlier]];
  const name = (each) => (each.version ? `Version ${each.version}` : "An edit");
  const change = (each) => [name(each), each.request].filter(Boolean).join(": ");
  const found = versions.filter((each) => each.is_found).map((each) => name(each).toLowerCase());
  const version = (each) => h("li", {},
    entry(each, change(each), null, () => remove(each, "one", `Delete ${name(each).toLowerCase()}?`), `${name(each).toLowerCase()} of `));
  return h(
    "li",
    {},
    entry(run, run.topic, run.request && change(run), () => remove(run, "all", `Delete this ${noun}?`)),
    !run.is_found && h("p.soft", {}, `The words are only in ${new Intl.ListFormat("en").format(found)}.`),
    run.earlier.length && h("details", { open, "data-id": run.id }, h("summary.soft", {}, counted(versions.length, "version")), h("ul", {}, versions.map(version))),
  );
}

function entry(run, title, change, remove, part = "") {
  const href = runAddress(run.id);
  const named = (verb, work) => Object.assign(button(verb, work, ".quiet"), { ariaLabel: `${verb} ${part}${run.topic}` });
  const facts = [when(run.timestamp), run.sources && counted(run.sources, "source"), change];
  return h(
    "div.entry",
    {},
    h("div", {}, h("a", { href, dir: "auto" }, title), h("p.soft", {}, facts.filter(Boolean).join(" · "))),
    h("span.line", {},
      run.is_table && !part && badge(["Table", "plain"]),
      run.status !== "complete" && stateBadge(run.status),
      run.resumable && named("Resume", () => post(runPath(run.id, "resume")).then(() => (location.hash = href))),
      !isUnderWay(run.status) && named("Delete", remove)),
  );
}

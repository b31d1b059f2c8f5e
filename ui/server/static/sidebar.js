// What stands on every view: the recent reports, the model in use, and what keeps Footnote from working.

import { call, get, isConnected, onConnection } from "./api.js";
import { advice, badge, button, h, isUnderWay, refill, stateBadge } from "./dom.js";

const DEAD = "Start it again with `footnote serve`. This page then goes on by itself, and what you typed is kept.";
const shown = {};
let timer;
let latest;

export const runAddress = (id) => `#/run/${encodeURIComponent(id)}`;

/** Drawing a place again for nothing would have it announced again. */
function draw(id, state, content) {
  const text = JSON.stringify(state);
  if (shown[id] !== text) refill(document.getElementById(id), content());
  shown[id] = text;
}

export async function refreshSidebar() {
  const turn = (latest = {});
  const show = (path, how) => get(path).then((reply) => turn === latest && how(reply));
  await Promise.allSettled([show("/api/model", showModel), show("/api/research?limit=8&grouped=true", showRuns)]);
  clearTimeout(timer);
  if (!document.hidden) timer = setTimeout(refreshSidebar, isConnected() ? 3000 : 1500);
}

document.addEventListener("visibilitychange", refreshSidebar);
onConnection((isUp) => {
  document.body.classList.toggle("offline", !isUp);
  if (isUp) refreshSidebar();
  draw("health", isUp, () => !isUp && "Not connected");
  draw("standing", isUp, () => !isUp && h("div", {}, h("div", {}, h("strong", {}, "Footnote's server does not answer"), advice(DEAD))));
});

function showModel({ state, model, problem, advice: cure, downloaded }) {
  const name = model ?? { checking: "Looking for the model…", unwanted: "No model: quotes only" }[state] ?? problem;
  const ask = (method) => () => call(method, "/api/model/download").then(refreshSidebar);
  const meanwhile = `${state === "downloading" ? "Until it is there" : "Without a model"}, reports only quote their sources.`;
  draw("health", name, () => name);
  draw("standing", [state, problem, cure], () => problem && h("div", {},
    h("div", {}, h("strong", {}, problem), advice(`${cure}\n${meanwhile}`)),
    state === "missing" && button("Download it", ask("POST"), ".primary"),
    state === "downloading" ? [h("progress", { "aria-label": problem }), button("Stop the download", ask("DELETE"))] : h("a", { href: "#/settings" }, "Open the settings")));
  if (downloaded) document.querySelector("#standing progress").value = downloaded;
}

function showRuns({ runs }) {
  const state = JSON.stringify(runs, ["id", "status", "earlier"]);
  draw("recent", [location.hash, state], () => [runs.length && h("p", {}, "Recent"), ...runs.flatMap(report)]);
  if (state !== shown.runs) dispatchEvent(new Event("runs-changed"));
  shown.runs = state;
}

/** The versions of a report unfold under it while one of them is open. */
function report(run) {
  const versions = [run, ...run.earlier];
  const isOpen = (each) => runAddress(each.id) === location.hash;
  const unfolds = run.earlier.length > 0 && versions.some(isOpen);
  const link = (tag, each, text, isCurrent, mark) => h(tag, { href: runAddress(each.id), title: text, "aria-current": isCurrent && "page" },
    h("span.name", { dir: "auto" }, text), isUnderWay(each.status) ? stateBadge(each.status) : mark);
  return [
    link("a", run, run.topic, isOpen(run) && !unfolds, run.is_table && badge(["Table", "plain"])),
    ...(unfolds ? versions.map((each) => link("a.version", each, `${each.version ? `${each.version}. ` : ""}${each.request ?? "First version"}`, isOpen(each))) : []),
  ];
}

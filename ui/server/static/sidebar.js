// The recent runs and the model in use.

import { get, onConnection } from "./api.js";
import { advice, fill, h, isUnderWay, stateBadge } from "./dom.js";

const DEAD = "Footnote's server does not answer. Start it again with `footnote serve`. This page then goes on by itself, and what you typed is kept.";
let timer;
let shown;

export const runAddress = (id) => `#/run/${encodeURIComponent(id)}`;

onConnection((isUp) => {
  document.body.classList.toggle("offline", !isUp);
  fill(document.getElementById("standing"), !isUp && advice(DEAD));
  refreshSidebar();
});

export async function refreshSidebar() {
  const health = document.getElementById("health");
  try {
    const [{ model }, { runs }] = await Promise.all([get("/api/health"), get("/api/research?limit=8")]);
    health.textContent = model ?? "No model: quotes only";
    // Drawing it again for nothing would take the keyboard's focus away.
    const state = JSON.stringify([location.hash, runs.map((run) => [run.id, run.status])]);
    if (state !== shown) fill(document.getElementById("recent"), runs.length && h("p", {}, "Recent"), runs.map(link));
    shown = state;
  } catch {
    health.textContent = "Not connected";
  }
  clearTimeout(timer);
  timer = setTimeout(refreshSidebar, 3000);
}

function link(run) {
  const href = runAddress(run.id);
  return h(
    "a",
    { href, title: run.topic, "aria-current": href === location.hash && "page" },
    h("span.name", { dir: "auto" }, run.request ? `↳ ${run.request}` : run.topic),
    isUnderWay(run.status) && stateBadge(run.status),
  );
}

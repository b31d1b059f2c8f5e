// The recent runs and the model in use.

import { get } from "./api.js";
import { fill, h, stateBadge } from "./dom.js";

const UNDER_WAY = ["queued", "running", "waiting"];
let timer;
let shown;

export const runAddress = (id) => `#/run/${encodeURIComponent(id)}`;

export async function refreshSidebar() {
  const health = document.getElementById("health");
  try {
    const [{ model }, { runs }] = await Promise.all([get("/api/health"), get("/api/research?limit=8")]);
    health.textContent = model ?? "No model: quotes only";
    clearTimeout(timer);
    if (runs.some((run) => UNDER_WAY.includes(run.status))) timer = setTimeout(refreshSidebar, 4000);
    // Drawing it again for nothing would take the keyboard's focus away.
    const state = JSON.stringify([location.hash, runs.map((run) => [run.id, run.status])]);
    if (state !== shown) fill(document.getElementById("recent"), runs.length && h("p", {}, "Recent"), runs.map(link));
    shown = state;
  } catch {
    health.textContent = "Not connected";
  }
}

function link(run) {
  const href = runAddress(run.id);
  return h(
    "a",
    { href, title: run.topic, "aria-current": href === location.hash && "page" },
    h("span.name", { dir: "auto" }, run.request ? `↳ ${run.request}` : run.topic),
    UNDER_WAY.includes(run.status) && stateBadge(run.status),
  );
}

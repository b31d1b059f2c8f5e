// Shows the view that the address names. A view fills `page`, and cleans up when `signal` aborts.

import { get, isConnected, onConnection } from "./api.js";
import { chatView } from "./chat.js";
import { checkView } from "./check.js";
import { advice, fill, h } from "./dom.js";
import { filesView } from "./files.js";
import { historyView } from "./history.js";
import { runView } from "./run.js";
import { settingsView } from "./settings.js";
import { refreshSidebar } from "./sidebar.js";
import { startView } from "./start.js";
import { tableView } from "./table.js";
import { applyTheme } from "./theme.js";
import { askForToken, takeTokenFromAddress } from "./token.js";

const VIEWS = { research: startView, chat: chatView, files: filesView, check: checkView, history: historyView, settings: settingsView, run: runView, table: tableView };
const main = document.getElementById("main");
let leaving;

async function show() {
  takeTokenFromAddress();
  const isFirst = !leaving;
  leaving?.abort();
  const { signal } = (leaving = new AbortController());
  const [, named, id = ""] = location.hash.split("/");
  const name = Object.hasOwn(VIEWS, named) ? named : "research";
  const page = h(`div.page.${name}`);
  fill(main, page);
  scrollTo(0, 0);
  for (const link of document.querySelectorAll("#places a")) {
    link.ariaCurrent = link.hash === `#/${name}` ? "page" : null;
  }
  try {
    refreshSidebar();
    await get("/api/health");
    await VIEWS[name](page, signal, decodeURIComponent(id));
  } catch (error) {
    if (error.status === 401) askForToken(page, show);
    else if (isConnected()) fill(page, h("h1", {}, "That did not work"), h("div", { role: "alert" }, advice(error.message)));
    else {
      fill(page, h("h1", {}, "Waiting for the server"), h("p", {}, "This page opens as soon as it is back."));
      onConnection(show, signal);
    }
  }
  if (signal.aborted) return;
  document.title = `${page.querySelector("h1").textContent} · Footnote`;
  const wanted = page.querySelector("[data-focus]") ?? (isFirst ? null : main);
  wanted?.focus({ preventScroll: true });
}

applyTheme();
document.getElementById("skip").onclick = () => main.focus();
addEventListener("hashchange", show);
show();

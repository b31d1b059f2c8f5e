// Check a draft, and read it with the evidence for each sentence.

import { call, get, post, request } from "./api.js";
import { action, advice, badge, button, confirmed, counted, fill, h, refill, toast } from "./dom.js";
import { VERDICTS } from "./evidence.js";
import { saveAs } from "./export.js";
import { ownFiles, upload } from "./own-files.js";
import { reportPanes } from "./report.js";
import { dropZone, isOpen, taskBox, watch } from "./tasks.js";
import { recall, remember, typed } from "./typed.js";

const WORST_FIRST = ["contradicted", "unconfirmed", "unreachable", "uncited", "inference", "supported"];

export async function checkView(page, signal, part) {
  const status = taskBox(async () => take(await post("/api/check/stop")));
  const last = h("div");
  const form = draftForm(signal, (state) => {
    if (part) history.replaceState(null, "", "#/check");
    part = "";
    take(state);
    status.focus();
  }, () => take());
  const start = [h("h1", {}, "Check a draft"), h("p.lead", {}, "Each sentence is held against the source that it cites."), last, form, status];
  let wasOpen = false;
  const take = watch("/api/check", signal, ({ task }) => isOpen(task), ({ task, result, drafts, problem }) => {
    if (result && !part && (!task || task.status === "complete")) {
      fill(page, resultOf(result));
      if (wasOpen) {
        toast("The draft is checked.");
        scrollTo(0, 0);
        page.querySelector(".attention > *").focus({ preventScroll: true });
      }
    } else {
      if (!status.isConnected) fill(page, start);
      if (result && part === "last") return fill(page, resultOf(result));
      form.hidden = isOpen(task);
      const isKept = !isOpen(task) && (drafts.length || result || problem);
      refill(last, problem && advice(problem, "div.notice"), result && h("p", {}, "Your last check: ", h("a", { href: "#/check/last" }, result.name)),
        isKept && h("p.line.kept-draft", {}, h("span.soft", {}, drafts.length && `Footnote keeps a copy of ${drafts.join(", ")}.`), button("Delete the draft", deleteDraft, ".quiet")));
      status.show(task && task.status !== "complete" ? [task] : []);
    }
    wasOpen = isOpen(task);
  });
  take(await get("/api/check"));
}

function draftForm(signal, started, uploaded) {
  const text = typed(h("textarea", { rows: 8, dir: "auto" }), { keep: "draft", limit: 1000000 });
  const chosen = h("div", { role: "status" });
  const choose = (names) => {
    remember("draft files", names);
    const other = () => {
      choose(null);
      text.focus();
    };
    fill(chosen, names && h("div.line.chosen-draft", {}, h("b", {}, names.join(", ")), button("Paste instead", other, ".quiet")));
    paste.hidden = Boolean(names);
    text.required = !names;
  };
  const takeFiles = async (files) => {
    const named = files.filter(([name]) => files.length === 1 || /^(?!.*\/\.).*\.(tex|bib|bbl)$/i.test(name));
    const isMain = await Promise.all(named.map(async ([, file]) => files.length === 1 || /^\s*\\documentclass/m.test(await file.text())));
    if (!isMain.includes(true)) throw new Error("Choose one draft. Only a LaTeX draft can have its other files beside it.");
    const names = [];
    try {
      for (const [name, file] of named) names.push(await upload("/api/check/upload", name, file));
    } finally {
      uploaded();
    }
    choose([...names.splice(isMain.indexOf(true), 1), ...names]);
  };
  const options = { find_sources: "Find sources for uncited claims (sends their key words to search services)", use_model: "Let the model judge what is in doubt (slower)" };
  const ticks = Object.entries(options).map(([name, label]) =>
    h("label.check", {}, typed(h("input", { type: "checkbox", name }), { keep: name }), label));
  const onsubmit = action(async ({ target }) => {
    const names = recall("draft files") ?? [await upload("/api/check/upload", "Pasted draft.md", new Blob([inParagraphs(text.value)]))];
    started(await post("/api/check", { names, find_sources: target.find_sources.checked, use_model: target.use_model.checked }));
  });
  const paste = h("label.field", {}, h("span", {}, "Or paste it, with its references"), text);
  choose(recall("draft files"));
  const hint = h("p.soft", {}, "Or drop it here. Word, PDF, Markdown, or LaTeX together with its .bib file.");
  return h("form", { onsubmit }, dropZone(hint, takeFiles, ["Choose a draft", { multiple: true }]), chosen, paste, ownFiles(signal),
    h("div.row", {}, h("div", {}, ticks), h("button.primary", {}, "Check the draft")));
}

// Text from a word processor has a paragraph on each line, which Markdown would join into one.
const inParagraphs = (text) => (/^[^\n]{200}/m.test(text) && !/^[#|`]/m.test(text) ? text.replace(/\n+/g, "\n\n") : text);

async function deleteDraft() {
  if (!(await confirmed("Delete this draft?", "Footnote’s copy of the draft goes, with any result and any text that you pasted.", "Delete"))) return;
  await call("DELETE", "/api/check");
  ["draft", "draft files"].forEach((key) => remember(key, null));
  history.replaceState(null, "", "#/check/new");
  dispatchEvent(new Event("hashchange")); // The address may have been that already.
  toast("The draft is deleted.");
}

function resultOf(result) {
  const { claims, queries, warnings, commented_copy, judging, findings } = result;
  const panes = reportPanes(result, queries.length && h("p.soft", {}, `Sent to search services: ${queries.map((each) => `“${each}”`).join("; ")}`));
  const flagged = claims.filter((claim) => claim.needs_attention).sort((a, b) => WORST_FIRST.indexOf(a.verdict) - WORST_FIRST.indexOf(b.verdict));
  const item = (claim) => {
    const sentence = panes.querySelector(`[data-claim="${claims.indexOf(claim)}"]`);
    sentence.classList.add("flagged");
    return h("li", {}, h("p", {}, badge(VERDICTS[claim.verdict]), h("span.soft", {}, claim.at)),
      button(claim.text, () => sentence.querySelector("button").click()), h("p.soft", {}, claim.reason));
  };
  const heading = `To look at: ${flagged.length} of ${counted(claims.length, "sentence")}`;
  const attention = flagged.length
    ? h("details.attention", { open: true }, h("summary", {}, heading), h("ol", {}, flagged.map(item)))
    : h("div.attention", {}, h("p", { tabindex: -1 }, claims.length ? "No sentence needs your attention." : "The draft has no sentence to check."));
  panes.querySelector("header").append(h("p.soft", {}, judging), ...warnings.map((each) => advice(each, "div.notice")), attention);
  panes.querySelector(`[data-claim="${claims.indexOf(flagged[0])}"]`)?.dispatchEvent(new Event("focusin")); // The pane begins with the worst.
  const save = async () => saveAs(commented_copy, await (await request("GET", "/api/check/copy")).blob());
  const saveFindings = () => saveAs(`${result.name.replace(/\.\w+$/, "")}-findings.txt`, new Blob([findings], { type: "text/plain" }));
  return [h("div.draft-bar", {}, h("a", { href: "#/check/new" }, "Check again, or another draft"),
    commented_copy && button("Download with comments", save, ".primary"),
    findings && button("Download the findings", saveFindings, commented_copy ? "" : ".primary"), button("Delete", deleteDraft)), panes];
}

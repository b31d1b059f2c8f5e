// Following a job that makes no run, and taking files from the user.

import { get, isConnected, onConnection } from "./api.js";
import { action, advice, button, fill, h, toast } from "./dom.js";

export const isOpen = (task) => ["queued", "running"].includes(task?.status);

/** Show the state at `path`, and again while it `isBusy`. Gives a function that takes a newer state. */
export function watch(path, signal, isBusy, show) {
  let timer, latest = 0;
  const take = (state) => {
    clearTimeout(timer);
    latest += 1;
    if (signal.aborted) return;
    show(state);
    if (isBusy(state)) timer = setTimeout(ask, 400);
  };
  const ask = async () => {
    const asked = latest;
    const state = await get(path).catch((error) => isConnected() && toast(error.message, true));
    if (state && asked === latest) take(state);
  };
  onConnection((isUp) => isUp && ask(), signal);
  return (state) => (state ? take(state) : ask());
}

/** What is under way, with a button to stop it, and what went wrong. */
export function taskBox(stop) {
  const [words, bar, notes] = [h("span"), h("progress", { "aria-label": "Progress" }), h("div", { role: "alert" })];
  const work = h("div.task", { hidden: true }, h("div.row", {}, words, button("Stop", stop)), bar);
  const box = h("div", { tabindex: -1 }, h("div", { role: "status" }, work), notes);
  let told = "[]";
  const show = (tasks) => {
    const now = tasks.find(isOpen);
    if (!now && work.contains(document.activeElement)) box.focus();
    work.hidden = !now;
    const text = now?.status === "queued" ? `${now.message}: waiting its turn` : (now?.message ?? "");
    if (words.textContent !== text) words.textContent = text;
    now?.share == null ? bar.removeAttribute("value") : (bar.value = now.share);
    const lines = tasks.flatMap(({ status, message, warnings }) => [
      ...warnings.map((each) => [each, "div.notice"]),
      ...({ failed: [[message, "div.notice.alert"]], stopped: [[message, "div.notice"]] }[status] ?? []),
    ]);
    if (told !== (told = JSON.stringify(lines))) fill(notes, lines.map((line) => advice(...line)));
  };
  return Object.assign(box, { show });
}

/** A place to drop files on, with buttons that do the same. `take` gets pairs of a name and a File. */
export function dropZone(hint, take, ...choices) {
  const chooser = ([label, attributes]) => {
    const input = h("input", { type: "file", hidden: true, ...attributes });
    input.onchange = action(() => {
      const files = [...input.files].map((file) => [file.webkitRelativePath || file.name, file]);
      input.value = "";
      return take(files);
    });
    return [button(label, () => input.click()), input];
  };
  return Object.assign(h("div.drop", {}, h("div.row", {}, choices.map(chooser)), hint), { take });
}

/** The whole page takes a drop, for the nearest zone. Left to the browser, the file would replace the page. */
function hover(event) {
  if (!event.dataTransfer.types.includes("Files")) return null;
  event.preventDefault();
  const within = document.querySelector("dialog:modal") ?? event.target.closest?.(".own") ?? document;
  const zone = [...within.querySelectorAll(".drop")].find((each) => !each.closest("dialog:not([open])"));
  for (const each of document.querySelectorAll(".drop")) each.classList.toggle("over", each === zone && event.type === "dragover");
  return { zone };
}
addEventListener("dragover", hover);
addEventListener("dragleave", hover);
addEventListener("drop", (event) => {
  const target = hover(event);
  if (!target) return;
  if (!target.zone) return toast("Files cannot be added here. Open Files, and drop them there.", true);
  target.zone.closest("details")?.setAttribute("open", "");
  const items = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry() ?? item.getAsFile());
  action(async () => target.zone.take((await Promise.all(items.filter(Boolean).map(filesIn))).flat()))();
});

async function filesIn(entry) {
  if (entry instanceof File) return [[entry.name, entry]];
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((...ends) => entry.file(...ends))]];
  const [reader, found] = [entry.createReader(), []];
  for (let batch; (batch = await new Promise((...ends) => reader.readEntries(...ends))).length; ) {
    for (const each of batch) found.push(...(await filesIn(each)));
  }
  return found;
}

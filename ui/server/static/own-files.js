// What is searched beside the web, and the ways to add to it.

import { call, get, post, request } from "./api.js";
import { action, button, counted, fill, h } from "./dom.js";
import { dropZone, isOpen, taskBox, watch } from "./tasks.js";

// An upload goes on when its view is left, so its progress is kept here.
const sending = { task: null, stop: null, onChange: () => {} };
let largest;

/** Store one file, and give the name that it is kept under. */
export async function upload(route, name, file, signal) {
  largest ??= (await get("/api/files")).largest_upload; // A browser does not hear a refusal while it sends.
  if (file.size > largest) throw new Error(`A file may have at most ${largest / 1e6} MB.`);
  const reply = await request("PUT", `${route}?${new URLSearchParams({ name })}`, file, { signal });
  return (await reply.json()).name;
}

async function send(files) {
  if (isOpen(sending.task)) throw new Error("Other files are still being uploaded. Wait for those, or stop them.");
  const [tops, { signal }] = [new Set(), (sending.stop = new AbortController())];
  const task = (sending.task = { status: "running", warnings: files.length ? [] : ["That holds no file."] });
  const wanted = files.filter(([name]) => !/\/(\.|~\$|node_modules\/)/.test(name)); // As in a folder that is named.
  if (wanted.length < files.length) task.warnings.push(`Passed over: ${counted(files.length - wanted.length, "hidden file")}.`);
  for (const [done, [name, file]] of wanted.entries()) {
    Object.assign(task, { message: `Uploading ${name}`, share: wanted.length > 1 ? done / wanted.length : null });
    sending.onChange();
    try {
      tops.add((await upload("/api/files/upload", name, file, signal)).split("/")[0]);
    } catch (error) {
      if (signal.aborted) break;
      task.warnings.push(`${name} was not added. ${error.message}`);
    }
  }
  Object.assign(task, signal.aborted ? { status: "stopped", message: "The upload was stopped." } : { status: "complete" });
  try {
    sending.onChange(tops.size && !signal.aborted ? await post("/api/files", { add: [...tops] }) : null);
  } catch (error) {
    sending.onChange(null);
    throw error;
  }
}

/** The controls that the Files view and `ownFiles` share. `show` hears of each new state. */
export function fileControls(signal, show) {
  let state;
  const status = taskBox(async () => {
    sending.stop?.abort();
    take(await post("/api/files/stop"));
  });
  const showTasks = () => status.show([sending.task, state, ...(state?.tasks ?? [])].filter(Boolean));
  const take = watch("/api/files", signal, (now) => now.tasks.some(isOpen) || now.is_still_on_the_web, (now) => {
    state = now;
    only.checked = !now.use_web;
    hint.textContent = `Or drop them here. PDF, Word, Excel, text, bibliographies and more, up to ${now.largest_upload / 1e6} MB each.`;
    showTasks();
    show(now);
  });
  const change = async (...asked) => {
    if (!isOpen(sending.task)) sending.task = null;
    try {
      take(await call(...asked));
    } catch (error) {
      take();
      throw error;
    }
  };
  const tick = (label, checked, work, key = label) => {
    const onchange = (event) => action(() => work(event.target.checked))();
    return h("label.check", {}, h("input", { type: "checkbox", checked, onchange, "data-key": key }), h("bdi", {}, label));
  };
  const web = tick("Only my files, not the web", false, (isOnly) => change("PUT", "/api/files/web", { use_web: !isOnly }));
  const [only, hint] = [web.firstChild, h("p.soft")];
  const zone = dropZone(hint, send, ["Add files", { multiple: true }], ["Add a folder", { webkitdirectory: true }]);
  sending.onChange = (newer) => (newer === undefined ? showTasks() : take(newer));
  const useLibrary = ({ name, in_use }, label = name) =>
    tick(label, in_use, (wanted) => change("PUT", "/api/libraries", { name, in_use: wanted }), `library ${name}`);
  const useFile = ({ name, in_use, paths }, label = name) =>
    tick(label, in_use, (wanted) => change("POST", "/api/files", { [wanted ? "add" : "drop"]: paths }), paths[0]);
  return { zone, status, web, change, useFile, useLibrary, ready: take() };
}

/** Fill a list anew once no change is pending. The focus and what was unfolded stay where they were. */
export function redraw(list, state, make) {
  const text = JSON.stringify([state.files, state.libraries]);
  if (list.drawn && (state.tasks.some(isOpen) || (state.is_still_on_the_web && list.drawn === text))) return;
  const [had, { key }] = [list.contains(document.activeElement), document.activeElement.dataset];
  const open = [...list.querySelectorAll("[open] > summary")].map((each) => each.dataset.key);
  Object.assign(fill(list, make()), { drawn: text, tabIndex: -1 });
  const keyed = [...list.querySelectorAll("[data-key]")];
  for (const each of keyed) if (open.includes(each.dataset.key)) each.parentNode.open = true;
  if (had) (keyed.find((each) => each.dataset.key === key) ?? list).focus();
}

/** Whether an upload is searched as part of a library, and not by itself. */
export const isShelved = ({ paths, in_use }, { libraries }) => !in_use && libraries.some((each) => each.paths.includes(paths[0]));

export function searched({ files, libraries, use_web }) {
  const waiting = files.some((each) => each.is_waiting) && "files that are yet to be read";
  const count = files.reduce((sum, each) => sum + each.read.length, 0);
  const names = libraries.filter((each) => each.in_use).map(({ name }) => `the library “${name}”`);
  const all = [use_web && "the web", count && `${count} of your files`, waiting, ...names].filter(Boolean);
  return all.length ? `Sources: ${new Intl.ListFormat("en-GB").format(all)}` : "Nothing to search: add a file, or allow the web";
}

/** For a form: says what is searched, and unfolds to change that. */
export function ownFiles(signal, onState) {
  const [words, list] = [h("span", { role: "status" }), h("div.ticks")];
  let wasTroubled;
  const { zone, status, web, change, useFile, useLibrary } = fileControls(signal, (state) => {
    const unread = state.files.filter((each) => Object.keys(each.problems).length).length;
    words.textContent = state.tasks.some(isOpen) ? "Reading your files…" : searched(state);
    const isTroubled = [state, ...state.tasks].some((task) => task.status === "failed" || task.warnings.length);
    if (isTroubled && !wasTroubled) box.open = true;
    wasTroubled = isTroubled;
    const files = state.files.filter((each) => !isShelved(each, state));
    const isBroken = ({ read, problems }) => !read.length && Object.keys(problems).length;
    const tickAll = async (in_use) => {
      const paths = files.filter((each) => each.in_use !== in_use && !(in_use && isBroken(each))).flatMap((each) => each.paths);
      await change("POST", "/api/files", { [in_use ? "add" : "drop"]: paths });
      for (const { name } of state.libraries.filter((each) => each.in_use !== in_use)) await change("PUT", "/api/libraries", { name, in_use });
    };
    const all = (label, in_use) => {
      const made = button(label, () => tickAll(in_use), ".quiet");
      made.dataset.key = label;
      return made;
    };
    onState?.(state);
    redraw(list, state, () => [
      files.length + state.libraries.length > 1 && h("div.all", {}, all("Tick all", true), all("Tick none", false)),
      files.map((each) => useFile(each, isBroken(each) ? `${each.name} (not read)` : each.name)),
      state.libraries.map((each) => useLibrary(each, `Library “${each.name}”`)),
      unread && h("p.notice", {}, "Not all of it could be read. ", h("a", { href: "#/files" }, "See why")),
    ]);
  });
  const more = h("a", { href: "#/files" }, "All files and libraries");
  const box = h("details.own", {}, h("summary", {}, words, h("b", {}, "Add your files")), zone, status, list, h("div.row", {}, web, more));
  return box;
}

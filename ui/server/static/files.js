// Files, folders and libraries: what was read, what was not, and why.

import { call, get } from "./api.js";
import { action, badge, button, confirmed, confirmLosses, counted, fill, h, listed, toast } from "./dom.js";
import { fileControls, isShelved, redraw, searched } from "./own-files.js";
import { isOpen } from "./tasks.js";
import { put, typed } from "./typed.js";

export async function filesView(page, signal) {
  const [summary, files, libraries] = [h("p", { role: "status" }), h("ul.held"), h("ul.held")];
  let isAdding = false;
  const { zone, status, web, change, useFile, useLibrary, ready } = fileControls(signal, (state) => {
    summary.textContent = `${searched(state)}.`;
    if (isAdding && !state.tasks.some(isOpen)) {
      if (state.tasks.at(-1)?.status === "complete") [path, library].forEach((field) => put(field, ""));
      isAdding = false;
    }
    path.placeholder = state.may_name_paths ? "~/Documents/papers" : "The name of an upload";
    redraw(files, state, () => state.files.map((each) =>
      row(each, !isShelved(each, state) && useFile(each), each.is_upload ? ["Uploaded"] : each.paths, each.is_upload ? ["Delete", deleteUpload] : ["Remove", removePath])));
    redraw(libraries, state, () => state.libraries.map((each) =>
      row(each, useLibrary(each), each.paths.map((at) => at.replace(/.*[\\/]\.uploads[\\/]/, "Uploaded: ")), ["Remove", removeLibrary])));
  });

  async function deleteUpload({ name }) {
    const address = `/api/files/upload?${new URLSearchParams({ name })}`;
    const [all, alone] = [await get(address), await get(`${address}&keep_reports=true`)];
    const also = h("input", { type: "checkbox", checked: true });
    const derived = listed(h("label.check", {}, also, "Also delete what came from it:"), all.goes.filter((each) => !alone.goes.includes(each)));
    const more = h("div", {}, derived, h("p.soft", {}, "Your original is not touched."));
    if (!(await confirmLosses(`Delete “${name}”?`, { ...all, goes: alone.goes }, more))) return;
    await call("DELETE", `${address}&keep_reports=${!also.checked}`);
    await change("GET", "/api/files");
    toast(`Deleted “${name}”.`);
  }

  async function removePath({ name, paths }) {
    await change("POST", "/api/files", { remove: paths });
    toast(`“${name}” is off the list. It stays where it lies.`);
  }

  async function removeLibrary({ name }) {
    const words = "Its index is erased. Its files stay, and so do the reports that cite them.";
    if (await confirmed(`Remove the library “${name}”?`, words, "Remove")) await change("DELETE", `/api/libraries?${new URLSearchParams({ name })}`);
  }

  const path = typed(h("input", { required: true, spellcheck: "false", autocapitalize: "off" }), { keep: "path", limit: 2000 });
  const library = typed(h("input", { placeholder: "Optional" }), { keep: "library", limit: 60 });
  const onsubmit = action(async () => {
    const add = [path.value.trim().replace(/^(["'])(.+)\1$/, "$2")]; // "Copy as path" adds the quotes.
    await change("POST", "/api/files", { add, library: library.value.trim() || null });
    isAdding = true; // What was typed stays until it has worked.
    await change("GET", "/api/files");
  });
  const field = (label, input) => h("label.field", {}, h("span", {}, label), input);
  await ready;
  fill(
    page,
    h("h1", {}, "Files"),
    h("p.lead", {}, "What is ticked is searched in research, chat, tables and checks, also after a restart."),
    zone,
    h("form.path", { onsubmit }, field("Or read a folder or bibliography where it lies", path), field("Into the library", library), h("button", {}, "Add")),
    status,
    h("div.row.scope", {}, summary, web),
    h("h2", {}, "Files and folders"), files, h("p.soft", {}, "None yet."),
    h("h2", {}, "Libraries"), libraries,
    h("p.soft", {}, "None yet. Add a BibTeX or RIS file, or a folder exported from Zotero. Or give a folder a library’s name above."),
  );
}

function row(held, tick, places, [verb, remove]) {
  const { name, in_use, read, paths } = held;
  const problems = Object.entries(held.problems);
  const isOne = [...read, ...Object.keys(held.problems)].every((each) => each === name);
  const fold = (title, items) =>
    items.length && h("details", {}, h("summary", { "data-key": `${title.replace(/\d+/, "")} ${name} ${paths}` }, title), h("ul", {}, items));
  const state = !in_use && !problems.length ? [tick ? "Not in use" : "In a library", "plain"] : held.is_waiting ? ["Not read yet", "plain"] : !read.length ? ["Not read", "alert"] : [isOne ? "Read" : `${read.length} read`, "good"];
  const removal = verb && Object.assign(button(verb, () => remove(held), ".quiet"), { ariaLabel: `${verb} ${name}` });
  if (removal) removal.dataset.key = removal.ariaLabel;
  return h("li", {}, h("div.line", {}, tick || h("b", {}, name), badge(state), removal),
    h("p.soft", {}, places.join(", ")),
    isOne ? problems.map(([, why]) => h("p.notice", {}, why)) : [
      fold(`${counted(problems.length, "problem")}`, problems.map(([file, why]) => h("li", {}, h("b", {}, h("bdi", {}, file)), `: ${why}`))),
      fold("What was read", read.map((file) => h("li", { dir: "auto" }, file))),
    ]);
}

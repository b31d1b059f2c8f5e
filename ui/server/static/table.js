// The forms that make an evidence table and add to one.

import { get, post } from "./api.js";
import { action, advice, button, counted, fill, h } from "./dom.js";
import { ownFiles } from "./own-files.js";
import { field, sheet } from "./sheet.js";
import { runAddress } from "./sidebar.js";
import { typed } from "./typed.js";

const list = (keep, attributes) => typed(h("textarea", { rows: 4, dir: "auto", ...attributes }), { keep, limit: 100000 });
const lines = ({ value }) => value.split("\n").map((line) => line.trim()).filter(Boolean);

const tickedIn = {}; // By form, so that the ticks outlast a visit to another view.

/** The files in use, to tick as rows. `refresh` is for whenever those change. */
function picker(form, withNone) {
  const ticked = (tickedIn[form] ??= new Set());
  const [boxes, count] = [h("div.ticks"), h("span.soft", { role: "status" })];
  let files = [], asked = 0;
  const chosen = () => files.map(({ url }) => url).filter((url) => ticked.has(url));
  const tell = () => {
    const { length } = chosen();
    count.textContent = length ? `${counted(length, "file")} ticked, of ${files.length}.` : withNone(files.length);
    all.textContent = length === files.length ? "Choose none" : "Choose all";
  };
  const tick = (urls, isWanted) => {
    for (const url of urls) ticked[isWanted ? "add" : "delete"](url);
    for (const box of boxes.querySelectorAll("input")) box.checked = ticked.has(box.value);
    tell();
  };
  const all = button("Choose all", () => tick(files.map(({ url }) => url), chosen().length < files.length), ".quiet.small");
  const line = ({ url, name, file }) => h("label.check", {},
    h("input", { type: "checkbox", value: url, checked: ticked.has(url), onchange: ({ target }) => tick([url], target.checked) }),
    h("bdi", {}, name, name !== file && h("span.soft", {}, ` ${file}`)));
  const box = h("fieldset.picker", { hidden: true }, h("legend", {}, "Your files as rows"), boxes, h("div.row", {}, count, all));
  const load = async () => {
    const [turn, now] = [++asked, await get("/api/tables/files")];
    if (turn !== asked || JSON.stringify(now) === JSON.stringify(files)) return;
    files = now;
    box.hidden = !files.length;
    fill(boxes, files.map(line));
    tell();
  };
  return { box, chosen, refresh: () => action(load)() };
}

export function tableView(page, signal) {
  const rows = list("table:rows", { placeholder: "Apixaban\nRivaroxaban\n10.1056/NEJMoa1107039", "data-focus": true });
  const columns = list("table:columns", { placeholder: "Sample size\nStudy design\nMain result", required: true });
  const about = typed(h("input", { dir: "auto", placeholder: "Atrial fibrillation" }), { keep: "table:about", limit: 2000 });
  const sendPrivate = h("input", { type: "checkbox" });
  const privacy = field("Send private details to search services", sendPrivate, "Otherwise what is recognised as private, such as a patient’s number, is kept out of web searches.");
  const files = picker("new", (count) => `With no row ticked or typed, ${count === 1 ? "the file is the row" : `all ${count} are rows`}.`);
  const sources = ownFiles(signal, ({ use_web }) => {
    privacy.style.display = use_web ? "" : "none";
    files.refresh();
  });
  const problem = h("div", { role: "alert" });
  const onsubmit = action(async () => {
    const asked = { rows: lines(rows), files: files.chosen(), columns: lines(columns), about: about.value.trim() || null, send_private: sendPrivate.checked };
    await post("/api/tables", asked).then(
      ({ id }) => (location.hash = runAddress(id)),
      (error) => fill(problem, advice(error.message, "div.notice.alert")),
    );
  });
  page.classList.remove("table"); // That class is for a table itself.
  fill(
    page,
    h("h1", {}, "Make an evidence table"),
    h("p.lead", {}, "Ask the same questions of several options, papers or files. Each cell is cited and checked, or says why it is empty."),
    h("form.fields", { onsubmit },
      h("div.pair", {},
        field("Rows", rows, "One a line: an option, a paper’s title or DOI, or one of your files by name or as “Murphy 2010”."),
        field("Columns", columns, "One a line, up to 20: what to find out for each row.")),
      files.box,
      field("Subject (optional)", about, "It is added to each search, to tell what the rows’ names mean."),
      sources,
      privacy,
      problem,
      h("div", {}, h("button.primary", {}, "Make the table"))),
  );
}

export function addSheet(id, start, signal) {
  const keys = [`rows:${id}`, `columns:${id}`];
  const [rows, columns] = keys.map((keep) => list(keep, { rows: 3 }));
  const files = picker(id, () => "Those that are rows already stay as they are.");
  const content = h("div.fields", {},
    field("New columns", columns, "One a line."),
    field("New rows", rows, "One a line."),
    files.box,
    ownFiles(signal, files.refresh),
    h("p.soft", {}, "Only the new cells are researched, and those for which no source could be seen before. If you ask for nothing, a table made of all your files takes the further ones."));
  sheet("Add to the table", content, [h("button.primary", {}, "Add")], () =>
    start(`/api/tables/${encodeURIComponent(id)}/add`, { rows: lines(rows), files: files.chosen(), columns: lines(columns) }, keys, () => addSheet(id, start, signal)));
}

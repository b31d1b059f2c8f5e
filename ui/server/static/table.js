// The forms that make an evidence table and add to one.

import { post } from "./api.js";
import { action, advice, fill, h } from "./dom.js";
import { ownFiles } from "./own-files.js";
import { field, sheet } from "./sheet.js";
import { runAddress } from "./sidebar.js";
import { typed } from "./typed.js";

const list = (keep, attributes) => typed(h("textarea", { rows: 4, dir: "auto", ...attributes }), { keep, limit: 100000 });
const lines = ({ value }) => value.split("\n").map((line) => line.trim()).filter(Boolean);

export function tableView(page, signal) {
  const rows = list("table:rows", { placeholder: "Apixaban\nRivaroxaban\n10.1056/NEJMoa1107039", "data-focus": true });
  const columns = list("table:columns", { placeholder: "Sample size\nStudy design\nMain result", required: true });
  const about = typed(h("input", { dir: "auto", placeholder: "Atrial fibrillation" }), { keep: "table:about", limit: 2000 });
  const sendPrivate = h("input", { type: "checkbox" });
  const problem = h("div", { role: "alert" });
  const onsubmit = action(async () => {
    const asked = { rows: lines(rows), columns: lines(columns), about: about.value.trim() || null, send_private: sendPrivate.checked };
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
        field("Rows", rows, "One a line: an option, or a paper’s title or DOI. Leave it empty for a row for each of your files."),
        field("Columns", columns, "One a line, up to 20: what to find out for each row.")),
      field("Subject (optional)", about, "It is added to each search, to tell what the rows’ names mean."),
      ownFiles(signal),
      field("Send private details to search services", sendPrivate),
      problem,
      h("div", {}, h("button.primary", {}, "Make the table"))),
  );
}

export function addSheet(id, start, signal) {
  const keys = [`rows:${id}`, `columns:${id}`];
  const [rows, columns] = keys.map((keep) => list(keep, { rows: 3 }));
  const content = h("div.fields", {},
    field("New columns", columns, "One a line."),
    field("New rows", rows, "One a line. With none, a table of files gets a row for each further file in use."),
    ownFiles(signal),
    h("p.soft", {}, "Only the new cells are researched, and those for which no source could be seen before."));
  sheet("Add to the table", content, [h("button.primary", {}, "Add")], () =>
    start(`/api/tables/${encodeURIComponent(id)}/add`, { rows: lines(rows), columns: lines(columns) }, keys, () => addSheet(id, start, signal)));
}

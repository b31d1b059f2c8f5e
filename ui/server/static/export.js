// The choice of a format and a style, and the download. What a copy gives away is told before it is saved.

import { get, request } from "./api.js";
import { h, select, toast } from "./dom.js";
import { field, sheet } from "./sheet.js";
import { typed } from "./typed.js";

const STYLES = [
  ["", "Numbers, as on this page"], ["apa", "APA"], ["vancouver", "Vancouver"], ["ama", "AMA"], ["harvard", "Harvard"],
  ["ieee", "IEEE"], ["mla", "MLA"], ["chicago", "Chicago, with notes"], ["other", "Another style or a journal…"],
];

/** `copy` may have a `style`, and `clean`. */
export async function download(id, format, copy = {}) {
  offer(`${id}.${format}`, await prepared(id, format, copy));
}

async function prepared(id, format, copy) {
  const reply = await request("POST", "/api/export", { id, format, ...copy });
  const [warnings, style] = ["Warnings", "Style"].map((name) => JSON.parse(reply.headers.get(`X-Footnote-${name}`)));
  return { blob: await reply.blob(), warnings, style };
}

export function saveAs(name, blob) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

function offer(name, { blob, warnings, style }) {
  const save = () => {
    saveAs(name, blob);
    toast(`Exported ${name}.${style ? ` Citation style: ${style}.` : ""}`);
  };
  if (!warnings.length) return save();
  const told = warnings.map((text) => h("p.notice", { dir: "auto" }, text));
  sheet("Before you pass it on", told, [h("button.primary", {}, "Download anyway")], save);
}

/** A title as a name that every file system takes. */
const fileName = (title) => [...title.replace(/[\\/:*?"<>|\p{C}\s]+/gu, " ")].slice(0, 60).join("").replace(/^[ .]+|[ .]+$/g, "");

/** The file is named for the `title`. `pending()` names a change that the copy would not have yet. */
export async function exportSheet(id, hasReport = true, usual = hasReport ? "pdf" : "json", { title = "", pending } = {}) {
  const formats = (await get("/api/export/formats")).filter((each) => hasReport || !each.needs_report);
  const format = Object.assign(select({}, formats.map(({ name, label }) => [name, `${label} (.${name})`])), { value: usual });
  const style = typed(select({}, STYLES), { keep: "style" });
  const other = typed(h("input", { required: true, placeholder: "The Lancet, APA 6th edition" }), { keep: "journal", limit: 200 });
  const clean = h("input", { type: "checkbox" });
  const send = h("button.primary", {}, "Download");
  const content = h("div.fields", {}, field("Format", format), field("Citation style", style), field("Name of the style or journal", other),
    field("A clean copy, ready to send", clean, "Without unconfirmed sentences, the appendix of quotes, and remarks on the run."));
  const show = (control, isWanted) => (control.disabled = control.parentElement.hidden = !isWanted);
  content.oninput = () => {
    const chosen = formats.find(({ name }) => name === format.value);
    show(style, chosen.has_styles);
    show(other, chosen.has_styles && style.value === "other");
    show(clean, chosen.has_clean_copy && hasReport);
  };
  content.oninput();
  const change = pending?.();
  const warning = change && h("p.notice", { dir: "auto" }, `This copy will not have the change that is still under way: ${change}`);
  const dialog = sheet("Export", [warning, content], [send], async () => {
    const name = format.value;
    const named = [other, style].find((control) => !control.disabled)?.value;
    send.textContent = "Preparing…";
    const file = await prepared(id, name, { style: named || null, clean: clean.checked && !clean.disabled })
      .finally(() => (send.textContent = "Download"));
    if (!dialog.open) return;
    dialog.close();
    offer(`${fileName(title) || id}.${name}`, file);
  });
}

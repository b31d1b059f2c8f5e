// The menu of formats, and the download.

import { get, request } from "./api.js";
import { button, h, toast } from "./dom.js";

export async function download(id, format) {
  toast("Preparing the file…");
  const reply = await request("POST", "/api/export", { id, format });
  const href = URL.createObjectURL(await reply.blob());
  h("a", { href, download: `${id}.${format}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
  toast([`Exported ${id}.${format}.`, ...JSON.parse(reply.headers.get("X-Footnote-Warnings"))].join(" "));
}

export async function exportMenu(id, hasReport) {
  const formats = (await get("/api/export/formats")).filter((each) => hasReport || !each.needs_report);
  const summary = h("summary.button", {}, "Export");
  const close = () => {
    menu.open = false;
    summary.focus();
  };
  const choice = ({ name, label }) =>
    button([label, h("span.soft", {}, `.${name}`)], () => {
      close();
      return download(id, name);
    });
  const menu = h(
    "details.menu",
    {
      onkeydown: (event) => event.key === "Escape" && close(),
      onfocusout: (event) => menu.contains(event.relatedTarget) || (menu.open = false),
    },
    summary,
    // Safari gives no focus to a clicked button, which would close the menu before the click.
    h("div.card", { onmousedown: (event) => event.preventDefault() }, formats.map(choice)),
  );
  return menu;
}

// A form in a dialog. A toast would lie behind it, so it shows its own errors.

import { action, advice, button, fill, h } from "./dom.js";

/** Opens at once. `send(submitter)` closes it by returning anything but false. */
export function sheet(title, content, buttons, send) {
  const problem = h("div", { role: "alert" });
  const onsubmit = action(async ({ submitter }) => {
    fill(problem);
    try {
      if ((await send(submitter)) !== false) dialog.close();
    } catch (error) {
      fill(problem, advice(error.message, "div.notice.alert"));
    }
  });
  const choices = h("div.choices", {}, button(buttons.length ? "Cancel" : "Close", () => dialog.close()), buttons);
  const form = h("form", { onsubmit }, h("h2", { dir: "auto" }, title), content, problem, choices);
  const dialog = h("dialog.sheet", { "aria-label": title, onclose: () => dialog.remove() }, form);
  document.body.append(dialog);
  dialog.showModal();
  addEventListener("hashchange", () => dialog.close(), { once: true });
  return dialog;
}

export function field(label, control, hint) {
  control.ariaLabel = label;
  control.ariaDescription = hint ?? null;
  return h("label.field", {}, h("span", {}, label), control, hint && h("small.soft", {}, hint));
}

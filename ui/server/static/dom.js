// Building blocks. Strings always become text; only `rendered` takes HTML, and only the server's.

import { put, typed } from "./typed.js";

export function h(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(key, value === true ? "" : value);
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(2).filter(Boolean));
  return element;
}

/** Like `fill`, but the keyboard's focus stays on the same control, or else goes to the content. */
export function refill(element, ...children) {
  const focused = element.contains(document.activeElement) && document.activeElement;
  const name = (control) => control.href ?? control.ariaLabel ?? control.textContent;
  fill(element, ...children);
  if (!focused) return;
  const same = [...element.querySelectorAll(focused.tagName)].find((control) => name(control) === name(focused));
  (same ?? document.getElementById("main")).focus({ preventScroll: true });
}

export const NEW_TAB = { target: "_blank", rel: "noreferrer" };

export function rendered(tag, html) {
  const element = h(tag);
  element.innerHTML = html;
  for (const link of element.querySelectorAll("a[href^='http' i]")) Object.assign(link, NEW_TAB);
  // A page may not open a file: address, and a bare "#" would leave the view.
  for (const link of element.querySelectorAll("a:not([href^='http' i])")) link.removeAttribute("href");
  return element;
}

/** Advice as the server words it: `this` is code, and indented lines are commands, which keep their breaks. */
export function advice(text, tag = "div") {
  const inline = (words) => words.split(/`([^`]+)`/).map((part, index) => (index % 2 ? h("code", {}, part) : part));
  const parts = text.split(/((?:^[ \t]{2,}\S.*\n?)+)/m).map((part, index) =>
    index % 2
      ? h("pre", {}, h("code", {}, part.replace(new RegExp(`^${part.match(/^\s+/)[0]}`, "gm"), "").trimEnd()))
      : part.trim() && h("p", {}, inline(part.trim())));
  return h(`${tag}.advice`, {}, parts);
}

/** Ask before something that cannot be undone. Gives the verb, or "" for Cancel. */
export function confirmed(title, body, verb) {
  const form = h("form.choices", { method: "dialog" }, h("button", { autofocus: true }, "Cancel"), h("button.danger", { value: verb }, verb));
  const words = h("div", { id: "dialog-words" }, body);
  const dialog = h("dialog", { "aria-label": title, "aria-describedby": words.id }, h("h2", { dir: "auto" }, title), words, form);
  document.body.append(dialog);
  dialog.showModal();
  addEventListener("hashchange", () => dialog.close(), { once: true });
  return new Promise((resolve) => dialog.addEventListener("close", () => {
    dialog.remove();
    resolve(dialog.returnValue);
  }));
}

/** A list under its lead, unless it is empty. */
export const listed = (lead, items) => items.length && [lead, h("ul", {}, items.map((text) => h("li", {}, text)))];

/** Ask before a deletion, given what the server says that it `goes` and `stays`. `more` stands between the two. */
export function confirmLosses(title, { goes, stays }, more) {
  const words = [listed(h("p", {}, "This deletes, for good:"), goes), more, listed(h("p", {}, "Not deleted, and may still hold some of it:"), stays)];
  return confirmed(title, words, "Delete");
}

let toastTimer;

export function toast(text, isError = false) {
  const place = document.getElementById("toast");
  fill(place, advice(text, isError ? "div.error" : "div"));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(place), isError ? 12000 : 5000);
}

// An error is about what was just tried, so it goes when the user tries something else.
for (const name of ["input", "hashchange"]) {
  addEventListener(name, ({ isTrusted }) => isTrusted && document.querySelector("#toast .error")?.remove());
}

/** An event handler that runs once at a time, and whose failure is shown. */
export function action(work) {
  let isBusy = false;
  return async (event) => {
    event?.preventDefault();
    if (isBusy) return;
    isBusy = true;
    try {
      await work(event);
    } catch (error) {
      toast(error.message, true);
    } finally {
      isBusy = false;
    }
  };
}

export const button = (label, work, kind = "") =>
  h(`button${kind}`, { type: "button", onclick: action(work) }, label);

export const select = (attributes, options) =>
  h("select", attributes, options.map(([value, label]) => h("option", { value }, label)));

/** A text box in which Enter sends its form, and Shift-Enter adds a line. For `keep` and `limit`, see `typed`. */
export function composer({ keep, limit, ...attributes }) {
  const onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    event.target.form.requestSubmit();
  };
  return typed(h("textarea", { required: true, dir: "auto", onkeydown, ...attributes }), { keep, limit });
}

/** A form of one line. It is emptied once `send` has taken its text. */
export function lineForm(label, placeholder, verb, send, keep) {
  const input = typed(h("input", { "aria-label": label, placeholder, required: true, dir: "auto" }), { keep, limit: 2000 });
  const onsubmit = action(async () => {
    await send(input.value);
    put(input, "");
  });
  return h("form.line", { onsubmit }, input, h("button", {}, verb));
}

export const counted = (n, noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;

export function when(timestamp) {
  const date = new Date(timestamp);
  return isNaN(date) ? "" : date.toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}

const STATES = {
  queued: ["Queued", "plain"],
  running: ["Running", "busy"],
  waiting: ["Needs you", "caution"],
  complete: ["Done", "good"],
  stopped: ["Unfinished", "caution"],
  no_evidence: ["No evidence", "plain"],
  failed: ["Failed", "alert"],
};

export const badge = ([label, tone]) => h(`span.badge.${tone}`, {}, label);
export const isUnderWay = (status) => ["queued", "running", "waiting"].includes(status);

/** While the server is dead nothing is under way, so the style sheet then shows the second badge. */
export const stateBadge = (status) =>
  isUnderWay(status) ? h("span.live", {}, badge(STATES[status]), badge(["Interrupted", "caution"])) : badge(STATES[status]);

// The server's token. It comes in the address's fragment, which is never sent, and stays in
// localStorage, which is this port's alone. A cookie would go to every port of the machine.

import { fill, h, lineForm } from "./dom.js";

const KEY = "footnote-token";

export const token = () => localStorage.getItem(KEY) ?? "";

const keep = (text) => localStorage.setItem(KEY, text.replace(/[^!-~]/g, "")); // A header can hold nothing else.

function tokenIn(address) {
  const given = address.match(/#token=(.+)/)?.[1];
  return given?.replace(/%([0-9a-f]{2})/gi, (_, code) => String.fromCharCode(parseInt(code, 16)));
}

export function takeTokenFromAddress() {
  const given = tokenIn(location.hash);
  if (!given) return;
  keep(given);
  history.replaceState(null, "", location.pathname);
}

/** Fill `page` with a form that takes the token, or the address that holds it, and then calls `retry`. */
export function askForToken(page, retry) {
  const form = lineForm("Token", "Token", "Open", (text) => {
    keep(tokenIn(text) ?? text);
    return retry();
  });
  const input = Object.assign(form.querySelector("input"), { type: "password" });
  input.dataset.focus = "";
  fill(
    page,
    h("h1", {}, "This server needs its token"),
    h("p", {}, "Open the address that ", h("code", {}, "footnote serve"), " printed when it started, or paste the token here."),
    h("p.soft", {}, "It is in the file .secrets/token in Footnote's home folder, unless FOOTNOTE_TOKEN sets it."),
    token() && h("p.problem", { role: "alert" }, "The token that this browser has is not the server's."),
    form,
  );
}

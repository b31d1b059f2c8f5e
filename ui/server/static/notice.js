// A warning, an error or advice on mending, in plain sight. Its commands can be copied as they are.

import { h } from "./dom.js";

const COMMANDS = /((?:\n {2}.*)+)\n?/; // The engine indents them by two spaces.

/** `tone` may be ".alert". */
export function notice(text, tone = "") {
  const words = (part) => part && h("p", {}, part.split(/`([^`]+)`/).map((piece, n) => (n % 2 ? h("code", {}, piece) : piece)));
  const commands = (part) => h("pre", { tabindex: 0 }, h("code", {}, part.replaceAll("\n  ", "\n").trim()));
  return h(`div.notice${tone}`, {}, text.split(COMMANDS).map((part, n) => (n % 2 ? commands(part) : words(part))));
}

// What a waiting run asks: whether its plan will do, or what its topic means.

import { post, runPath } from "./api.js";
import { action, button, h, lineForm } from "./dom.js";

const MOST_QUERIES = 12;

/** `onEdit` is told of an edited plan just before it is sent. */
export function questionForm(id, text, { queries, sources }, onEdit) {
  const answer = (body) => post(runPath(id, "approve"), body);
  const card = (...content) =>
    h("section.card.question", { "aria-label": "Question", tabindex: -1 }, h("h2", {}, text), content);
  if (!queries.length) return card(lineForm("Your answer", "", "Answer", (words) => answer({ answer: words })));

  const row = (value) => {
    const remove = button("Remove", () => {
      item.remove();
      add.disabled = false;
      add.focus();
    }, ".quiet");
    const item = h("li", {}, h("div.line", {}, h("input", { value, maxlength: 200, "aria-label": "Query", dir: "auto" }), remove));
    return item;
  };
  const list = h("ol", {}, queries.map(row));
  const add = button("Add a query", () => {
    list.appendChild(row("")).querySelector("input").focus();
    add.disabled = list.children.length >= MOST_QUERIES;
  });
  const onsubmit = action(() => {
    const edited = [...list.querySelectorAll("input")].map((input) => input.value.trim()).filter(Boolean);
    if (!edited.length) throw new Error("A plan needs at least one query.");
    if (edited.join("\n") === queries.join("\n")) return answer({});
    onEdit(edited);
    return answer({ queries: edited });
  });
  return card(
    h("p.soft", {}, `These searches go to ${sources.join(", ") || "nobody"}. Later rounds follow up what they find.`),
    h("form", { onsubmit }, list, h("div.row", {}, add, h("button.primary", {}, "Approve and search"))),
    lineForm("What to change", "Or say what to change, such as “skip the history”", "Plan again", (words) => answer({ answer: words })),
  );
}

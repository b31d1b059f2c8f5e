// What a waiting run asks: whether its plan will do, or what its topic means.

import { post, runPath } from "./api.js";
import { action, button, h, lineForm } from "./dom.js";
import { put, recall, remember, typed } from "./typed.js";

const MOST_QUERIES = 12;
const LONGEST_QUERY = 400;

export function questionForm(id, text, details) {
  const answer = (body) => post(runPath(id, "approve"), body);
  const card = (title, ...content) =>
    h("section.card.question", { "aria-label": "Question", tabindex: -1 }, h("h2", { dir: "auto" }, title), content);
  if (details.queries.length) return card(text, planForm(id, details, answer));

  const words = lineForm("Your answer", "", "Answer", (words) => answer({ answer: words }), `answer:${id}`);
  const { own, offer } = details;
  if (!own) return card(text, words);
  return card(
    `What is “${own}” about?`,
    h("p.soft", {}, "Name its subject in a few words. Only these go to the search services, and nothing from your files."),
    words,
    h("div.choices", {},
      offer && button(`Search for “${offer}”`, () => answer({ answer: "y" })),
      button("Keep to my files", () => answer({ answer: "n" }))),
  );
}

/** A line for each query, under the sub-question that it serves. */
function planForm(id, { queries, sources, sub_questions: subs }, answer) {
  const key = `plan:${id}`;
  const original = queries.join("\n");
  const lines = new Map();
  const now = () => [...lines.values()].map(({ serves, input }) => [serves, input.value]);
  const changed = () => {
    remember(key, { of: original, lines: now() });
    add.disabled = lines.size >= MOST_QUERIES;
  };
  const line = ([serves, value]) => {
    const input = typed(h("input", { value, "aria-label": `Query for: ${serves}`, dir: "auto", oninput: changed }), { limit: LONGEST_QUERY });
    const remove = button("Remove", () => {
      lines.delete(item);
      item.remove();
      changed();
      (add.disabled ? wish : add).focus();
    }, ".quiet");
    const item = h("li", {}, h("div.line", {}, h("span", { dir: "auto" }, serves), remove), input);
    lines.set(item, { serves, input });
    return item;
  };
  const kept = recall(key);
  const planned = queries.map((query) => [subs.find((sub) => sub.queries.includes(query))?.text ?? query, query]);
  const list = h("ol", {}, (kept?.of === original ? kept.lines : planned).map(line));
  const add = button("Add a query", () => {
    list.appendChild(line(["Your own query", ""])).querySelector("input").focus();
    changed();
  });
  const again = h("button", {}, "Plan again"); // As the first button, it is what Enter in a field presses.
  const wish = typed(h("input", { placeholder: "Such as “skip the history”", dir: "auto" }), { keep: `wish:${id}`, limit: 2000 });
  const onsubmit = action(async ({ submitter }) => {
    const edited = now().map(([, query]) => query.trim()).filter(Boolean);
    if (!edited.length) throw new Error("A plan needs at least one query.");
    const changes = { queries: edited.join("\n") === original ? null : edited, answer: wish.value.trim() || null };
    const final = submitter !== again;
    if (!(final || changes.queries || changes.answer)) throw new Error("Edit a query, or say what to change.");
    await answer({ ...changes, final });
    remember(key, null);
    put(wish, "");
  });
  const unsent = subs.filter((sub) => !sub.queries.length).map((sub) => sub.text);
  return h(
    "form",
    { onsubmit },
    h("p.soft", {}, `The queries go to: ${sources.join(", ") || "nobody"}. Later rounds follow up what they find.`),
    list,
    unsent.length && h("p.soft", { dir: "auto" }, `Also answered from what is read: ${unsent.join(" · ")}`),
    add,
    h("label.field", {}, h("span", {}, "Or say what to change"), wish),
    h("div.choices", {}, again, h("button.primary", {}, "Approve and search")),
  );
}

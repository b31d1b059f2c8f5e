// What a waiting run asks: whether its plan will do, or what its topic means.

import { post, runPath } from "./api.js";
import { action, button, composer, h, lineForm } from "./dom.js";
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
  const lines = [];
  const wanted = () => lines.filter(({ isRemoved }) => !isRemoved);
  const changed = () => {
    remember(key, { of: original, queries: lines });
    add.disabled = wanted().length >= MOST_QUERIES;
  };
  const draw = (line) => {
    const input = composer({ rows: 2, required: false, limit: LONGEST_QUERY, "aria-label": `Query for: ${line.serves}` });
    put(input, line.text);
    input.addEventListener("input", () => {
      line.text = input.value;
      changed();
    });
    const mark = () => {
      remove.textContent = line.isRemoved ? "Put back" : "Remove";
      input.hidden = input.disabled = Boolean(line.isRemoved);
    };
    const remove = button("", () => {
      line.isRemoved = !line.isRemoved;
      mark();
      changed();
    }, ".quiet");
    mark();
    lines.push(line);
    return h("li", {}, h("div.line", {}, h("span", { dir: "auto" }, line.serves), remove), input);
  };
  const kept = recall(key);
  const planned = queries.map((text) => ({ serves: subs.find((sub) => sub.queries.includes(text))?.text ?? text, text, was: text }));
  const list = h("ol", {}, ((kept?.of === original && kept.queries) || planned).map(draw));
  const add = button("Add a query", () => {
    list.appendChild(draw({ serves: "Your own query", text: "" })).querySelector("textarea").focus();
    changed();
  });
  const approve = h("button.primary", {}, "Approve and search"); // Enter in a field only plans again.
  const wish = typed(h("input", { placeholder: "Such as “skip the history”", dir: "auto" }), { keep: `wish:${id}`, limit: 2000 });
  const onsubmit = action(async ({ submitter }) => {
    const filled = wanted().filter(({ text }) => text.trim());
    const edited = filled.map(({ text }) => text.trim());
    const reworded = Object.fromEntries(filled.filter(({ was }) => was).map(({ text, was }) => [text.trim(), was]));
    if (!edited.length) throw new Error("A plan needs at least one query.");
    const changes = { queries: edited.join("\n") === original ? null : edited, answer: wish.value.trim() || null };
    const final = submitter === approve;
    if (!(final || changes.queries || changes.answer)) throw new Error("Edit a query, or say what to change.");
    await answer({ ...changes, reworded, final });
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
    h("div.choices", {}, h("button", {}, "Plan again"), approve),
  );
}

// The form that starts a run.

import { get, post } from "./api.js";
import { action, composer, fill, h, select } from "./dom.js";
import { ownFiles } from "./own-files.js";
import { runAddress } from "./sidebar.js";
import { recall, remember, typed } from "./typed.js";

const MODES = [["", "Usual"], ["speed", "Quick"], ["balanced", "Balanced"], ["quality", "Exhaustive"]];
const LENGTHS = [["", "Usual"], ["brief", "Brief"], ["standard", "Standard"], ["long", "Long"]];
const PRIVATE = [["", "Keep out of searches"], ["yes", "Send to search services"]];
const STEPS = [
  ["Searches and reads", "The web, the literature and your own files, in rounds that go deeper."],
  ["Checks each sentence", "Against the passage that it cites. What cannot be confirmed is marked."],
  ["Shows the evidence", "Choose any sentence of the report to see the words behind it."],
];

export async function startView(page, signal) {
  const [settings, profiles] = await Promise.all([get("/api/settings"), get("/api/profiles")]);
  const keyOf = ({ name }) => `start:${name}`;
  const kept = (control) => typed(control, { keep: keyOf(control) });
  const field = (label, control) => h("label.field", {}, h("span", {}, label), kept(control));
  const review = kept(h("input", { type: "checkbox", name: "review_plan", checked: settings.deep_research.review_plan }));
  const onsubmit = action(async ({ target }) => {
    const given = Object.fromEntries([...new FormData(target)].filter(([, value]) => value));
    const { id } = await post("/api/research/start", { ...given, review_plan: review.checked, ask_questions: true });
    // The options are this question's alone: above all, leave to send private details.
    for (const control of target.elements) remember(keyOf(control), null);
    location.hash = runAddress(id);
  });
  const topic = composer({
    name: "topic",
    keep: "start:topic",
    rows: 3,
    limit: 2000,
    "aria-label": "Question or topic",
    placeholder: "A question, a comparison or a topic",
    "data-focus": true,
  });
  const fields = Object.entries(profiles).map(([name, about]) => [name, name[0].toUpperCase() + name.slice(1) + (about && `: ${about}`)]);
  const options = h(
    "div.options",
    {},
    field("Effort", select({ name: "mode" }, MODES)),
    field("Length", select({ name: "length" }, LENGTHS)),
    field("Kind of sources", select({ name: "profile" }, [["", "To suit the question"], ...fields])),
    field("Only these sites", h("input", { name: "sites", placeholder: "example.org" })),
    field("Published since", h("input", { name: "since", placeholder: "Year" })),
    field("Private details", select({ name: "send_private" }, PRIVATE)),
  );
  const isChosen = [...options.querySelectorAll("[name]")].some((control) => recall(keyOf(control)));
  const send = h("div.row", {}, h("label.check", {}, review, "Review the plan first"), h("button.primary", {}, "Start research"));
  fill(
    page,
    h("h1", {}, "What do you want to find out?"),
    h("p.lead", {}, "Footnote writes a cited report, with the passage behind every sentence."),
    h("form", { onsubmit }, h("div.composer", {}, topic, send), ownFiles(signal), h("details.more", { open: isChosen }, h("summary", {}, "Options"), options)),
    h("ol.steps", {}, STEPS.map(([title, text]) => h("li", {}, h("strong", {}, title), text))),
  );
}

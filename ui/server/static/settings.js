// A form over every setting that the server describes. Only what was changed is sent.

import { call, get } from "./api.js";
import { action, fill, h, select, toast } from "./dom.js";
import { refreshSidebar } from "./sidebar.js";
import { themeChooser } from "./theme.js";

const SECTIONS = {
  "": "Model and chat",
  deep_research: "Research",
  search: "Search",
  academic: "Scholarly services",
  openai: "OpenAI-compatible server",
  rag: "Passages and the index",
  cache: "Cache",
};
// For the keys whose own words do not say enough.
const LABELS = {
  num_ctx: "Context window, in tokens",
  thinking_enabled: "Let the model think in chat",
  tools_enabled: "Let chat search and research",
  save_prompt_history: "Save conversations",
  default_depth: "Rounds, 1–5",
  default_breadth: "Queries a round, 2–6",
  quality_threshold: "Score at which to stop, 0–1",
  max_tokens_per_iteration: "Planning tokens a round",
  max_total_queries: "Most queries a run",
  max_indexed_sources: "Most sources a run",
  timeout_per_iteration: "Seconds of searching a round",
  review_plan: "Review each plan first",
  web_search_rag_enabled: "Remember what is read",
  max_search_results: "Hits a query",
  auto_fetch_threshold: "Similarity from which a hit is read",
  providers: "Only these services",
  pace_seconds: "Seconds between requests",
  hosted: "It forwards prompts to a hosted model",
  ttl: "Seconds to keep replies",
};
const SPELLINGS = { api: "API", url: "URL", db: "DB", searxng: "SearXNG", pubmed: "PubMed", openalex: "OpenAlex", scholar: "Scholar" };

export async function settingsView(page) {
  const [keys, settings] = await Promise.all([get("/api/settings/keys"), get("/api/settings")]);
  const fields = keys.map((each) => new Field(each, settings));
  const problem = h("p.problem", { role: "alert" });
  const onsubmit = action(async () => {
    fill(problem);
    try {
      const changes = Object.fromEntries(fields.filter((field) => field.isChanged).map((field) => [field.key, field.value]));
      const saved = await call("PUT", "/api/settings", changes);
      fields.forEach((field) => field.show(saved));
      toast("Saved. The next message or run uses these settings.");
      refreshSidebar();
    } catch (error) {
      problem.textContent = error.message;
      fields.find((field) => error.message.startsWith(field.key))?.blame();
    }
  });
  const names = [...new Set([...Object.keys(SECTIONS), ...fields.map((field) => field.section)])];
  const section = (name, index) =>
    h("details.card", { open: index < 2 }, h("summary", {}, SECTIONS[name] ?? name),
      fields.filter((field) => field.section === name).map((field) => field.row));
  fill(
    page,
    h("h1", {}, "Settings"),
    h("p.soft", {}, "Changes go into your config file, and keys and passwords into a file that only you can read. They are never shown. An empty box restores the default."),
    h("div.card", {}, h("div.setting", {}, h("label", { for: "theme" }, "Appearance in this browser"), themeChooser("theme"))),
    h("form", { onsubmit, novalidate: true }, names.map(section), h("div.dock.row", {}, problem, h("button.primary", {}, "Save"))),
  );
}

class Field {
  constructor({ key, type, choices, secret, variable }, settings) {
    const [name, section = ""] = key.split(".").reverse();
    Object.assign(this, { key, type, name, section });
    const attributes = { id: key, disabled: Boolean(variable) };
    const kind = type === "boolean" ? "checkbox" : secret ? "password" : "text";
    this.input = choices.length
      ? select(attributes, choices.map((choice) => [choice, inWords(choice)]))
      : h("input", { ...attributes, type: kind, autocomplete: secret ? "new-password" : "off", spellcheck: "false" });
    const hint = h("code.soft", {}, variable ? `${key}, set by ${variable}` : key);
    this.row = h("div.setting", {}, h("label", { for: key }, LABELS[name] ?? inWords(name), hint), this.input);
    this.show(settings);
  }

  get entered() {
    return this.type === "boolean" ? this.input.checked : this.input.value.trim();
  }

  get isChanged() {
    return this.entered !== this.shown;
  }

  get value() {
    const { entered, type } = this;
    if (entered === "") return null;
    if (type === "array") return entered.split(",").map((item) => item.trim()).filter(Boolean);
    if (type === "integer" || type === "number") return isFinite(entered) ? Number(entered) : entered;
    try {
      return type === "object" ? JSON.parse(entered) : entered;
    } catch {
      throw new Error(`${this.key}: should be JSON, such as {"arxiv": "http://localhost:9000"}.`);
    }
  }

  show(settings) {
    const value = (this.section ? settings[this.section] : settings)[this.name];
    if (this.type === "boolean") this.input.checked = value;
    else if (this.type === "object") this.input.value = JSON.stringify(value);
    else this.input.value = [value ?? ""].flat().join(", ");
    this.shown = this.entered;
    this.input.ariaInvalid = null;
  }

  blame() {
    this.input.closest("details").open = true;
    this.input.ariaInvalid = "true";
    this.input.focus();
  }
}

function inWords(name) {
  const text = name.split("_").map((word) => SPELLINGS[word] ?? word).join(" ");
  return text[0].toUpperCase() + text.slice(1);
}

// A form over every setting that the server describes. Only what was changed is sent.

import { call, get } from "./api.js";
import { action, advice, fill, h, select, toast } from "./dom.js";
import { refreshSidebar } from "./sidebar.js";
import { themeChooser } from "./theme.js";
import { put, recall, remember } from "./typed.js";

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
  planning_model: "Model that plans",
  writing_model: "Model that writes",
  ollama_host: "Ollama's address",
  base_url: "The server's address",
  searxng_url: "SearXNG's address",
  local_only: "Local models only",
  hybrid: "Hosted models too, but not for my files",
  cloud_allowed: "Hosted models for everything",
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
const MODELS = ["model", "planning_model", "writing_model"];
const ANOTHER = " "; // No name is blank.
const LOGIN_OR_QUERY = /:.*@|\?/; // Either may hold a secret.

export async function settingsView(page) {
  const [keys, settings] = await Promise.all([get("/api/settings/keys"), get("/api/settings")]);
  const fields = keys.map((each) => new (MODELS.includes(each.key) ? ModelField : Field)(each));
  const status = h("p.soft", { role: "status" });
  const listing = h("div");
  const changed = () => fields.filter((field) => field.isChanged);
  const tell = (text = "") => (status.textContent = text || (changed().length ? "There are changes to save." : ""));
  const listModels = action(async () => {
    const { names, problems } = await get("/api/models");
    fields.forEach((field) => field.offer?.(names));
    fill(listing, problems.map((text) => advice(text, "div.notice")));
  });
  const onsubmit = action(async () => {
    const query = new URLSearchParams([["test", true], ...fields.flatMap((field) => field.kept).map((key) => ["keep", key])]);
    const sent = changed().map((field) => [field, field.entered]);
    tell("Testing and saving…");
    try {
      const saved = await call("PUT", `/api/settings?${query}`, Object.fromEntries(sent.map(([field]) => [field.key, field.value])));
      sent.forEach(([field, entered]) => field.show(saved, field.entered === entered ? null : field.entered));
      fields.forEach((field) => field.blame());
      tell("Saved. The next message or run uses these settings.");
      refreshSidebar();
      listModels();
    } catch (error) {
      const [first] = fields.filter((field) => field.blame(error));
      tell("Nothing was saved.");
      first ? first.control.focus() : toast(error.message, true);
    }
  });
  const onreset = action(async () => {
    const saved = await get("/api/settings");
    fields.forEach((field) => field.show(saved, null));
    tell("The changes are discarded.");
  });
  fields.forEach((field) => field.show(settings, recall(`setting:${field.key}`)));
  tell();
  listModels();
  const names = [...new Set([...Object.keys(SECTIONS), ...fields.map((field) => field.section)])];
  const section = (name, index) =>
    h("details.card", { open: index < 2 || changed().some((field) => field.section === name) }, h("summary", {}, SECTIONS[name] ?? name), !name && listing,
      fields.filter((field) => field.section === name).map((field) => field.row));
  fill(
    page,
    h("h1", {}, "Settings"),
    h("p.lead", {}, "A new model or address is tested when you save. An empty box restores the default. Keys and passwords are never shown, and go into a file that only you can read."),
    h("div.card", {}, h("div.setting", {}, h("label", { for: "theme" }, "Appearance in this browser"), themeChooser("theme"))),
    h("form", { onsubmit, onreset, oninput: () => tell(), novalidate: true }, names.map(section),
      h("div.dock.line", {}, status, h("button.quiet", { type: "reset" }, "Discard"), h("button.primary", {}, "Save"))),
  );
}

class Field {
  constructor({ key, type, choices, secret, variable }) {
    const [name, section = ""] = key.split(".").reverse();
    Object.assign(this, { key, type, name, section, secret, label: LABELS[name] ?? inWords(name) });
    const attributes = { id: key, disabled: Boolean(variable), "aria-label": this.label, "aria-describedby": `${key}-problem`, oninput: () => this.keep() };
    const kind = type === "boolean" ? "checkbox" : secret ? "password" : "text";
    this.input = choices.length
      ? select(attributes, choices.map((choice) => [choice, LABELS[choice] ?? inWords(choice)]))
      : h("input", { ...attributes, type: kind, autocomplete: secret ? "new-password" : "off", spellcheck: "false" });
    const hint = h("code.soft", {}, variable ? `${key}, set by ${variable}` : key);
    this.problem = h("div.problem", { id: `${key}-problem`, role: "alert" });
    this.row = h("div.setting", {}, h("label", { for: key }, this.label, hint), this.input, this.problem);
  }

  get control() {
    return this.input;
  }

  /** The keys that the user wants saved although their test failed. */
  get kept() {
    return this.problem.querySelector(":checked") ? this.unproven : [];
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
      throw Object.assign(new Error(), { reasons: { [this.key]: 'should be JSON, such as {"arxiv": "http://localhost:9000"}.' } });
    }
  }

  /** Show the saved value, or the `unsaved` one if that is not null. */
  show(settings, unsaved) {
    const value = (this.section ? settings[this.section] : settings)[this.name];
    if (this.type === "boolean") this.input.checked = value;
    else if (this.type === "object") this.input.value = JSON.stringify(value);
    else this.input.value = [value ?? ""].flat().join(", ");
    this.shown = this.entered;
    if (unsaved != null && !this.input.disabled) this.input[this.type === "boolean" ? "checked" : "value"] = unsaved;
    this.keep();
  }

  keep() {
    const mayKeep = this.isChanged && !this.secret && !LOGIN_OR_QUERY.test(this.entered);
    remember(`setting:${this.key}`, mayKeep ? this.entered : null);
    this.blame();
  }

  /** Show what a refusal has against this field, and tell whether it has anything. */
  blame({ reasons = {}, unproven = [] } = {}) {
    const own = Object.keys(reasons).filter((key) => `${key}.`.startsWith(`${this.key}.`));
    const mayKeep = own.length > 0 && own.every((key) => unproven.includes(key));
    const anyway = h("input", { type: "checkbox", checked: this.kept.length > 0, "aria-label": `Keep it anyway: ${this.label}` });
    this.unproven = own;
    fill(this.problem, own.map((key) => advice(reasons[key].replace(/^should/, "This should").replace(/^(the|type) /, inWords))),
      mayKeep && h("label.line", {}, anyway, "Keep it anyway"));
    this.input.ariaInvalid = own.length ? "true" : null;
    if (own.length) this.input.closest("details").open = true;
    return own.length > 0;
  }
}

/** A list of the installed models. The text box holds the value, and shows for a name that is not listed. */
class ModelField extends Field {
  constructor(setting) {
    super(setting);
    const onchange = () => {
      this.input.hidden = this.list.value !== ANOTHER;
      if (this.input.hidden) put(this.input, this.list.value);
    };
    this.list = h("select", { id: this.key, disabled: this.input.disabled, "aria-label": this.label, onchange });
    Object.assign(this.input, { id: "", ariaLabel: `${this.label}: name`, placeholder: "A name, or openai:NAME" });
    this.input.before(this.list);
  }

  get control() {
    return this.input.hidden ? this.list : this.input;
  }

  show(...values) {
    super.show(...values);
    this.offer(this.names);
  }

  offer(names) {
    const isSaved = (name) => name === this.shown.replace(/:latest$/, "");
    const options = new Map([
      ...(this.key === "model" ? [] : [["", "The same model"]]),
      ...(this.shown ? [[this.shown, !names || names.some(isSaved) ? this.shown : `${this.shown} (not available)`]] : []),
      ...(names ?? []).filter((name) => !isSaved(name)).map((name) => [name, name]),
    ]);
    this.names = names;
    this.input.hidden = options.has(this.entered) && document.activeElement !== this.input;
    fill(this.list, [...options, [ANOTHER, "Another name…"]].map(([value, label]) => h("option", { value }, label)));
    this.list.value = this.input.hidden ? this.entered : ANOTHER;
  }
}

function inWords(name) {
  const text = name.split("_").map((word) => SPELLINGS[word] ?? word).join(" ");
  return text[0].toUpperCase() + text.slice(1);
}

// The conversation. The server keeps it, so a reload or a second tab shows the same.

import { call, follow, post } from "./api.js";
import { action, button, composer, counted, fill, h, rendered, toast } from "./dom.js";
import { evidenceCard } from "./evidence.js";
import { download } from "./export.js";
import { refreshSidebar, runAddress } from "./sidebar.js";
import { put } from "./typed.js";

let waitingToBeSent;

/** Open the chat with a message about a report. */
export function followUp(about, content) {
  waitingToBeSent = { about, content };
  location.hash = "#/chat";
}

export async function chatView(page, signal) {
  const turns = new Map();
  const thread = h("div.thread", { role: "log", "aria-label": "Conversation" });
  const stop = button("Stop", () => post("/api/chat/stop"));
  const input = composer({ rows: 1, keep: "chat", limit: 20000, "aria-label": "Message", placeholder: "Ask anything", "data-focus": true });
  let lastSent;

  const clear = () => {
    turns.clear();
    fill(thread);
    stop.hidden = true;
  };
  const onMessage = (message) => {
    if (!message.details) {
      input.value ||= lastSent; // It was refused, and should not have to be typed again.
      return toast(message.content, true);
    }
    const isAtEnd = innerHeight + scrollY > document.body.scrollHeight - 120;
    const { turn: number, run } = message.details;
    if (!turns.has(number)) turns.set(number, new Turn(thread));
    const turn = turns.get(number);
    turn.take(message);
    stop.hidden = [...turns.values()].every((each) => each.isOver);
    if (isAtEnd || message.type === "user") scrollTo(0, document.body.scrollHeight);
    if (message.type === "done" && lastSent) refreshSidebar();
    if (run && message.type === "token" && turn.said === lastSent) location.hash = runAddress(run.id);
  };
  const socket = follow("/ws/chat", signal, { onOpen: clear, onMessage });
  const send = (message) => {
    lastSent = message.content.trim();
    return socket({ type: "user", ask_questions: true, ...message });
  };
  const onsubmit = action(async () => {
    const content = input.value;
    await send({ content });
    put(input, "");
  });
  const anew = button("New conversation", async () => {
    await call("DELETE", "/api/chat/history");
    clear();
    input.focus();
  });

  clear();
  fill(
    page,
    h("div.heading", {}, h("h1", {}, "Chat"), anew),
    thread,
    h("p.empty", {}, "Ask a question for a short answer with its sources, or say “Research …” for a report."),
    h("div.dock", {}, h("form.composer", { onsubmit }, input, stop, h("button.primary", {}, "Send"))),
  );
  const first = waitingToBeSent;
  waitingToBeSent = null;
  if (first) await send(first);
}

class Turn {
  isOver = false;
  stream = h("p.stream", { dir: "auto" });
  activity = h("p.activity");
  // Busy until it is whole, so that a screen reader does not read out every token.
  reply = h("div.reply", { "aria-busy": "true" }, this.stream, this.activity);

  constructor(thread) {
    this.question = h("p.said", { dir: "auto" });
    thread.append(this.question, this.reply);
  }

  take({ type, content, details }) {
    if (type === "user") {
      this.question.textContent = this.said = content;
    } else if (type === "token") {
      this.stream.append(content);
      this.activity.textContent = details.activity ?? "";
      if (details.run) this.activity.before(runCard(details.run));
    } else if (type === "assistant") {
      fill(this.reply, answer(details));
    } else {
      this.isOver = true;
      this.activity.remove();
      this.reply.ariaBusy = "false";
      if (content) this.reply.append(h(type === "error" ? "p.notice.alert" : "p.soft", {}, content));
    }
  }
}

function answer({ html, run, is_edit: isEdit, claims, notices, export: file }) {
  const notes = notices.map((text) => h("p.notice", {}, text));
  return [
    (!run || isEdit) && rendered("div.prose", html),
    run && runCard(run),
    file && button("Download", () => download(file.id, file.format)),
    claims?.length &&
      h("details", {}, h("summary", {}, `The evidence for ${counted(claims.length, "sentence")}`), claims.map(evidenceCard)),
    notes.length > 1 ? h("details", {}, h("summary", {}, counted(notes.length, "note")), notes) : notes,
  ];
}

const runCard = ({ id, topic }) =>
  h("a.card.run-card", { href: runAddress(id) }, h("span.soft", {}, "Open the research on"), h("strong", { dir: "auto" }, topic));

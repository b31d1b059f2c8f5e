// The conversation. The server keeps it, so a reload or a second tab shows the same.

import { call, follow, get, onConnection, post } from "./api.js";
import { conversationList, conversationsView, listing, reopen } from "./conversations.js";
import { action, advice, button, composer, fill, h } from "./dom.js";
import { ownFiles } from "./own-files.js";
import { refreshSidebar, runAddress } from "./sidebar.js";
import { Turn } from "./turn.js";
import { put, recall, remember } from "./typed.js";

const COMMAND = /^\/([a-z?]+)(?: +(.*))?$/i; // A path such as /etc/hosts is a message.
const NO_COMMANDS = "Slash commands are for the terminal. Here, say what you want in words, such as “Save that as Word”. " +
  "Files, History and Settings have pages of their own.";

/** Open the chat with a message about a report. */
export function followUp(about, content) {
  remember("chat-follow-up", { about, content });
  location.hash = "#/chat";
}

// A message is kept until it has been answered, since a server that ends before that forgets it.
const unanswered = () => recall("chat-unanswered") ?? [];
const answered = (content) => remember("chat-unanswered", unanswered().filter((each) => each.content !== content));

const toEnd = () => scrollTo(0, document.body.scrollHeight);

export async function chatView(page, signal, part) {
  if (part === "all") return conversationsView(page);
  const turns = new Map();
  const thread = h("div.thread", { role: "log", "aria-label": "Conversation" });
  const earlier = h("div");
  const told = h("div", { role: "alert" });
  const unsaved = h("p.soft", { hidden: true }, "“Save conversations” is off in Settings, so this one ends with the server.");
  const stop = button("Stop", () => post("/api/chat/stop").then(() => input.focus()));
  const input = composer({ rows: 1, keep: "chat", limit: 20000, "aria-label": "Message", placeholder: "Ask anything", "data-focus": true });
  let lastSent;
  let timer;

  const tell = (text, tone = "") => told.append(advice(text, `div.notice${tone}`));
  const giveBack = ({ content, about }) => {
    put(input, [content, input.value].filter(Boolean).join("\n\n"));
    remember("chat-about", about);
  };
  const look = async () => {
    const now = await listing(3);
    unsaved.hidden = now.saves;
    // Neither a server that has only just started nor one that is gone says where this page stood.
    if (!now.is_untouched) remember("chat-open", { name: now.open, hasTurns: turns.size > 0 });
    if (!turns.size) fill(earlier, now.conversations.length && [h("h2", {}, "Earlier conversations"), conversationList(now, look)]);
  };
  const send = async (message) => {
    lastSent = message.content = message.content.trim();
    remember("chat-unanswered", [...unanswered(), message]);
    const { conversation } = await post("/api/chat/turns", { ask_questions: true, ...message }).catch((error) => {
      answered(message.content);
      throw error;
    });
    remember("chat-open", { name: conversation, hasTurns: true });
  };

  /** After a restart the server has no conversation open, so the page asks for the one that it had. */
  const catchUp = async () => {
    const [was, lost, now] = [recall("chat-open"), unanswered(), await listing(0)];
    if (now.is_untouched && was?.name) {
      const isNeverSaved = (error) => error.status === 404 && lost.length;
      await reopen(was.name).catch((error) => isNeverSaved(error) || tell(`The conversation could not be reopened. ${error.message}`));
    } else if (was?.hasTurns && !was.name && now.is_untouched && !now.saves) {
      tell("The server was restarted, and the conversation had not been saved. This is a new one.");
    } else if (was?.name && was.name !== now.open) {
      tell("Another tab or program has changed the conversation. The saved ones are under Conversations.");
    }
    remember("chat-open", null);
    const said = lost.length ? (await get("/api/chat/history")).messages.map((each) => each.content) : [];
    for (const message of lost.filter(({ content }) => !said.includes(content)).reverse()) {
      answered(message.content);
      giveBack(message);
      tell("No reply to your message was kept. It is back in the box, to send again.");
    }
    await look();
    const handed = recall("chat-follow-up");
    if (!handed) return;
    remember("chat-follow-up", null);
    await send(handed).catch((error) => {
      giveBack(error.status < 500 ? { content: handed.content } : handed);
      tell(`Your follow-up was not sent, and is in the box. ${error.message}`, ".alert");
    });
  };
  const keepOnly = (kept) => {
    for (const [number, turn] of turns) {
      if (!kept.includes(number) && turns.delete(number)) turn.element.remove();
    }
  };
  const onMessage = (message) => {
    const { type, details: { turn: number, run, kept } } = message;
    if (kept) keepOnly(kept);
    else if (!turns.has(number)) turns.set(number, new Turn(thread, signal, (content) => giveBack({ content }) || input.focus()));
    const turn = turns.get(number);
    turn?.take(message);
    stop.hidden = [...turns.values()].every((each) => each.isOver);
    if (type === "user") toEnd();
    if (type === "done" || run) answered(turn.said); // A run has its log.
    if (kept || turn.isOver) {
      clearTimeout(timer);
      timer = setTimeout(() => signal.aborted || look().then(refreshSidebar, () => {}), 50);
    }
    if (run && type === "token" && turn.said === lastSent) location.hash = runAddress(run.id);
  };
  const onOpen = () => {
    keepOnly([]);
    lastSent = null;
    action(catchUp)();
  };
  const anew = async () => {
    await call("DELETE", "/api/chat/history");
    remember("chat-unanswered", null);
    fill(told);
    input.focus();
  };
  const onsubmit = action(async () => {
    const typed = input.value;
    const [isCommand, name, rest] = typed.trim().match(COMMAND) ?? [];
    fill(told);
    if (name === "clear") await anew();
    else if (isCommand && !(name === "research" && rest)) return tell(NO_COMMANDS);
    else {
      const sending = send({ content: isCommand ? `Research ${rest}` : typed, about: recall("chat-about") });
      if (await sending.catch((error) => [tell(`Not sent. ${error.message}`, ".alert")])) return;
    }
    put(input, input.value.replace(typed, "")); // More may have been typed meanwhile.
  });

  input.addEventListener("input", ({ isTrusted }) => {
    if (!input.value) remember("chat-about", null);
    if (isTrusted) told.querySelectorAll(".alert").forEach((error) => error.remove());
  });
  // A reader who was at the end stays there as a reply or its card grows, unless they have opened something.
  let height = 0;
  const growth = new ResizeObserver(() => {
    if (innerHeight + scrollY > height - 120 && !thread.contains(document.activeElement)) toEnd();
    height = document.body.scrollHeight;
  });
  growth.observe(page);
  signal.addEventListener("abort", () => growth.disconnect());
  stop.hidden = true;
  onConnection((isUp) => {
    if (isUp) return fill(told);
    for (const turn of turns.values()) turn.cutOff();
    stop.hidden = true;
  }, signal);
  follow("/ws/conversation", signal, { onOpen, onMessage });
  fill(
    page,
    h("h1", {}, "Chat"),
    thread,
    h("div.opening", {}, h("p.lead", {}, "Ask a question for a short answer with its sources, or say “Research …” for a report."), earlier),
    h(
      "div.dock",
      {},
      told,
      h("form.composer", { onsubmit }, input, stop, h("button.primary", {}, "Send")),
      h("div.under", {}, ownFiles(signal), h("a", { href: "#/chat/all" }, "Conversations"), button("New conversation", anew, ".quiet")),
      unsaved,
    ),
  );
}

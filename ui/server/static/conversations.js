// The saved conversations, the terminal's too, to reopen and delete.

import { call, get, post } from "./api.js";
import { action, advice, badge, button, confirmLosses, counted, fill, h, refill, toast, when } from "./dom.js";
import { remember } from "./typed.js";

const PAGE = 20;
const path = (name) => `/api/chat/conversations/${encodeURIComponent(name)}`;

export const listing = (limit) => get(`/api/chat/conversations?limit=${limit}`);
export const reopen = (name) => post(`${path(name)}/open`);

export async function conversationsView(page) {
  const list = h("div");
  let timer, shown;
  const load = async (limit) => {
    const now = await listing(limit);
    clearTimeout(timer);
    if (now.is_answering) timer = setTimeout(() => list.isConnected && load(limit).catch(() => {}), 1000);
    if (shown === (shown = JSON.stringify(now))) return;
    const more = () => load(limit + PAGE).then(() => list.querySelectorAll("li")[limit]?.querySelector("a, button").focus());
    refill(
      list,
      now.is_answering && h("div.card.row", {}, "A message is being answered. Other conversations open once that is done.",
        h("span.line", {}, button("Stop the reply", () => post("/api/chat/stop")), h("a", { href: "#/chat" }, "Go to it"))),
      !now.saves && h("p.notice", {}, "“Save conversations” is off in Settings, so no new one is added here."),
      now.conversations.length ? conversationList(now, () => load(limit)) : h("p.soft", {}, "No conversation has been saved yet."),
      now.has_more && button("Show more", more),
    );
  };
  await load(PAGE);
  fill(page, h("div.heading", {}, h("h1", {}, "Conversations"), h("a", { href: "#/chat" }, "Back to the chat")), list);
}

export function conversationList({ conversations, open }, onDeleted) {
  const row = ({ name, timestamp, opening, turns, problem }) => {
    const title = opening || name;
    const onclick = action(async () => {
      if (name !== open) {
        await reopen(name);
        remember("chat-unanswered", null);
      }
      remember("chat-open", { name });
      location.hash = "#/chat";
      document.querySelector("[data-focus]")?.focus();
    });
    const remove = button("Delete", async () => {
      if (!(await confirmLosses("Delete this conversation?", await get(`${path(name)}/deletion`), h("p.soft", {}, "Its reports stay in History.")))) return;
      await call("DELETE", path(name));
      if (name === open) ["chat-open", "chat-unanswered"].forEach((key) => remember(key, null));
      await onDeleted();
      toast("The conversation is deleted.");
      document.getElementById("main").focus();
    }, ".quiet");
    remove.ariaLabel = `Delete ${title}`;
    const facts = [when(timestamp), !problem && counted(turns, "message"), opening && !name.startsWith("chat_") && name];
    return h(
      "li",
      {},
      h("div", {}, problem ? name : h("a", { href: "#/chat", dir: "auto", onclick }, title),
        h("p.soft", {}, facts.filter(Boolean).join(" · ")), problem && advice(problem, "div.notice")),
      name === open && badge(["Current", "busy"]),
      remove,
    );
  };
  return h("ul.runs", {}, conversations.map(row));
}

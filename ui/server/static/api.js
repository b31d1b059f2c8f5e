// The way to the server.

import { token } from "./token.js";

export async function request(method, path, body) {
  const headers = { Authorization: `Bearer ${token()}` };
  if (body) headers["Content-Type"] = "application/json";
  const reply = await fetch(path, { method, headers, body: body && JSON.stringify(body) }).catch(() => {
    throw new Error("The server does not answer. Is `footnote serve` still running?");
  });
  if (reply.ok) return reply;
  const { detail } = await reply.json().catch(() => ({ detail: reply.statusText }));
  throw Object.assign(new Error(detail), { status: reply.status });
}

export async function call(method, path, body) {
  const reply = await request(method, path, body);
  return reply.status === 204 ? null : reply.json();
}

export const get = (path) => call("GET", path);
export const post = (path, body) => call("POST", path, body);
export const runPath = (id, verb) => `/api/research/${encodeURIComponent(id)}/${verb}`;

/**
 * Follow a socket until it ends or `signal` aborts, connecting again whenever it breaks.
 * Each connection starts from the beginning, since the server may be a new one: `onOpen` is the
 * moment to clear what the last one brought. Returns a function that sends.
 */
export function follow(path, signal, { onOpen, onMessage }) {
  let socket;
  const connect = () => {
    if (signal.aborted) return;
    const query = new URLSearchParams({ after: 0, token: token() });
    socket = new WebSocket(`${location.origin.replace("http", "ws")}${path}?${query}`);
    socket.onopen = onOpen;
    socket.onmessage = (event) => onMessage(JSON.parse(event.data));
    socket.onclose = ({ code }) => [1000, 1008].includes(code) || setTimeout(connect, 1500);
  };
  signal.addEventListener("abort", () => socket?.close());
  connect();
  return async (message) => {
    if (socket.readyState === WebSocket.CONNECTING) {
      await new Promise((go) => ["open", "close"].forEach((name) => socket.addEventListener(name, go)));
    }
    if (socket.readyState !== WebSocket.OPEN) throw new Error("The server does not answer.");
    socket.send(JSON.stringify(message));
  };
}

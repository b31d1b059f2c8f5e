// The way to the server.

import { token } from "./token.js";

const connection = new EventTarget();
let isUp = true;

export const isConnected = () => isUp;

/** Call `listener` with false when the server stops answering, and with true when it is back. */
export const onConnection = (listener, signal) => connection.addEventListener("change", () => listener(isUp), { signal });

function setConnected(now) {
  if (now === isUp) return;
  isUp = now;
  connection.dispatchEvent(new Event("change"));
}

/** A File or Blob as `body` goes as it is, and anything else as JSON. `options` are those of fetch. */
export async function request(method, path, body, options = {}) {
  const isFile = body instanceof Blob;
  const headers = { Authorization: `Bearer ${token()}` };
  if (body) headers["Content-Type"] = isFile ? "application/octet-stream" : "application/json";
  const reply = await fetch(path, { method, headers, body: isFile ? body : body && JSON.stringify(body), ...options }).catch((error) => {
    if (error.name === "AbortError") throw error;
    if (!isFile) setConnected(false); // An upload also fails if its file cannot be read.
    throw new Error(isFile && isUp ? "The file could not be sent." : "Footnote's server does not answer.");
  });
  setConnected(true);
  if (reply.ok) return reply;
  const { detail, ...more } = await reply.json().catch(() => ({ detail: reply.statusText }));
  throw Object.assign(new Error(detail), more, { status: reply.status });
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
    socket.onclose = ({ code }) => {
      if (signal.aborted || [1000, 1008].includes(code)) return;
      get("/api/health").catch(() => {}); // This tells a dead server from a broken socket.
      setTimeout(connect, 1500);
    };
  };
  signal.addEventListener("abort", () => socket?.close());
  connect();
  return async (message) => {
    if (socket.readyState === WebSocket.CONNECTING) {
      await new Promise((go) => ["open", "close"].forEach((name) => socket.addEventListener(name, go)));
    }
    if (socket.readyState !== WebSocket.OPEN) throw new Error("Footnote's server does not answer.");
    socket.send(JSON.stringify(message));
  };
}

"""Ollama at the wire: what it refuses, how it streams, and replies that a test scripts."""

import json
import re
from dataclasses import dataclass, field

from tests.fakes.server import Reply


@dataclass
class Says:
    """One reply. `calls` are (name, arguments); `error` comes in mid-stream."""

    content: str | dict = ""
    thinking: str = ""
    calls: list = field(default_factory=list)
    done_reason: str | None = "stop"
    error: str | None = None


class FakeOllama:
    """Replies come from `script` in order, then from `respond(body)`.

    An entry may be a string, a dict (sent as JSON), a Says, a raw Reply, or a function from the
    request's body to one of those. The chat's question what an answer needs gets `need`.
    """

    def __init__(self, serve, models=("qwen3",), capabilities=("completion", "tools", "thinking")):
        self.models = list(models)
        self.capabilities = list(capabilities)
        self.context_length = 40960
        self.parameters = 8_000_000_000
        self.tokens_per_second = 12
        self.shown = {}
        self.script = []
        self.need = {"needs": "nothing"}
        self.respond = lambda body: "Hello."
        self.server = serve(
            {
                "/api/version": Reply({"version": "0.24.0"}),
                "/api/tags": lambda _: Reply({"models": [{"model": m} for m in self.models]}),
                "/api/show": self._show,
                "/api/pull": self._pull,
                "/api/chat": self._chat,
            }
        )
        self.url = self.server.url

    @property
    def chats(self):
        """The bodies of all chat requests but those that only warm the model or get `need`."""
        bodies = [request.json for request in self.server.asked("/api/chat")]
        return [body for body in bodies if not (_only_warms(body) or asks_need(body))]

    def _missing(self, name):
        if name not in self.models and f"{name}:latest" not in self.models:
            return Reply({"error": f"model '{name}' not found"}, 404)
        return None

    def _show(self, request):
        facts = {
            "qwen3.context_length": self.context_length,
            "general.parameter_count": self.parameters,
        }
        shown = {"capabilities": self.capabilities, "model_info": facts, **self.shown}
        return self._missing(request.json["model"]) or Reply(shown)

    def _pull(self, request):
        self.models.append(request.json["model"])
        steps = [{"status": "pulling", "completed": n, "total": 100} for n in (0, 50, 100)]
        return Reply(_lines([*steps, {"status": "success"}]))

    def _chat(self, request):
        body = request.json
        if missing := self._missing(body["model"]):
            return missing
        for key, ability in (("think", "thinking"), ("tools", "tools")):
            if body.get(key) and ability not in self.capabilities:
                return Reply({"error": f"{body['model']} does not support {ability}"}, 400)
        size = len(json.dumps([body["messages"], body.get("tools")], ensure_ascii=False)) // 4
        if size > body["options"]["num_ctx"] and body.get("truncate") is False:
            return Reply({"error": "the input length exceeds the context length"}, 400)
        script = [""] if _only_warms(body) else [self.need] if asks_need(body) else self.script
        says = script.pop(0) if script else self.respond
        says = says(body) if callable(says) else says
        if isinstance(says, Reply):
            return says
        return Reply(_lines(self._stream(says if isinstance(says, Says) else Says(says), size)))

    def _stream(self, says, size):
        content = json.dumps(says.content) if isinstance(says.content, dict) else says.content
        count = 0
        for key, text in (("thinking", says.thinking), ("content", content)):
            for piece in re.findall(r"(?s).{1,4}", text):
                count += 1
                yield {"message": {"role": "assistant", "content": "", key: piece}, "done": False}
        for name, arguments in says.calls:
            call = {"function": {"name": name, "arguments": arguments}}
            yield {"message": {"role": "assistant", "tool_calls": [call]}, "done": False}
        if says.error:
            yield {"error": says.error}
        elif says.done_reason:
            yield {
                "message": {"role": "assistant", "content": ""},
                "done": True,
                "done_reason": says.done_reason,
                "prompt_eval_count": size,
                "eval_count": count,
                "eval_duration": int(count / self.tokens_per_second * 1e9),
            }


def asks_need(body):
    return "Do not answer this message yet" in str(body["messages"][-1:])


def _only_warms(body):
    return body["options"]["num_predict"] == 1


def _lines(objects):
    return (json.dumps(value).encode() + b"\n" for value in objects)

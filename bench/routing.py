"""How often a model picks the right tool for a follow-up: python -m bench.routing --model NAME."""

import argparse
import os
import sys
import tempfile
import tomllib
from pathlib import Path

from bench.tables import table
from tools.conversation.history import History
from tools.conversation.speaker import Speaker
from tools.conversation.state import digest_of
from tools.definitions import ANSWER_TOOLS, REPORT_TOOLS, TOOLS
from tools.models.catalog import open_model
from tools.models.chat import ChatModel
from tools.models.messages import Message, ToolCall
from tools.records.claim import Claim
from tools.records.events import EventStream
from tools.records.log import ResearchLog
from utils.config import Config
from utils.control import Control
from utils.errors import ModelError

CASES = Path(__file__).with_name("data") / "routing.toml"
_TOPIC = "Does remote work make people more productive?"
_FOUND = "In a trial at a travel agency, staff who worked from home handled 13% more calls."
_CLAIMS = [Claim(text=_FOUND, verdict="supported")]
_LOG = ResearchLog(id="research_1", topic=_TOPIC, timestamp="", report="#", claims=_CLAIMS)
_REPORT = [Message("user", f"Research {_TOPIC}"), Message("assistant", digest_of(_LOG))]
_ANSWER = [
    Message("user", "What did the largest trial find?"),
    Message("assistant", f"{_FOUND} [1]", cites=("https://example.org/trial",)),
]


def choice(model: ChatModel, after: str, message: str) -> ToolCall:
    """The chat's first move for a message. No tool is run."""
    history = History([_REPORT, _ANSWER] if after == "answer" else [_REPORT])
    tools = TOOLS | ANSWER_TOOLS | REPORT_TOOLS
    speaker = Speaker(model, history, EventStream(), 0.0, False, True, tools, _CLAIMS, True)
    calls = speaker.move([Message("user", message)], Control(), True, stream=True).tool_calls
    return calls[0] if calls else ToolCall("none")


def main(argv: list[str]) -> int:
    """Print each choice as it is made, and then the count for each set."""
    parser = argparse.ArgumentParser(prog="python -m bench.routing", description=__doc__)
    parser.add_argument("--model", required=True, metavar="NAME")
    parser.add_argument("--ollama", default=Config().ollama_host, metavar="URL")
    parser.add_argument("--split", choices=["dev", "held_out", "all"], default="all")
    options, rows = parser.parse_args(argv), []
    with tempfile.TemporaryDirectory() as home:
        os.environ["FOOTNOTE_HOME"] = home  # What is learnt of the model is not the user's.
        model = open_model(options.model, Config(ollama_host=options.ollama))
        for split, cases in tomllib.loads(CASES.read_text("utf-8")).items():
            right = 0
            for case in cases if options.split in ("all", split) else ():
                call = choice(model, case["after"], case["says"])
                right += call.name == case["tool"]
                verdict = "right" if call.name == case["tool"] else f"WRONG, not {case['tool']}"
                print(f"{case['says']} -> {call.name} {call.arguments}: {verdict}", flush=True)
            rows += [[split, f"{right} of {len(cases)}"]] * (options.split in ("all", split))
    print(table(["Set", "Right tool"], rows))
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except ModelError as error:
        sys.exit(str(error))

"""What a reply has to rest on. The model judges that, and code then searches or labels."""

from typing import Literal

from pydantic import BaseModel

from tools.models.messages import Message

_QUESTION = """Do not answer this message yet:
<message>
{message}
</message>
What does its answer need? Reply in JSON with "needs":
"current_facts": facts that change with time, such as who holds an office, prices, news or versions.
{own}"facts": other facts about the world.
{cited}"nothing": greetings, small talk, creative writing, arithmetic, work on text that the user \
gave, or saving or changing a report.
For "current_facts" only, add "query": search words that make sense without this chat."""
_CITED = """"our_sources": the report, an answer or a source of this chat, to be explained, \
judged, shortened or put into another form.
"""
_OWN = """Anything on the user's own work is "current_facts" too, since they have added their files.
"""
_ENDS = 300  # Characters. What is asked about a long text stands before it or after it.

_FROM_MEMORY = "*From the model's memory, not checked against a source.*\n\n"
_OUT_OF_DATE = "*From the model's memory, not checked against a source. It may be out of date.*\n\n"


class Need(BaseModel):
    """The model's judgement of a message."""

    needs: Literal["current_facts", "facts", "our_sources", "nothing"]
    query: str = ""

    @property
    def label(self) -> str:
        """What opens an answer for which nothing was searched."""
        return {"current_facts": _OUT_OF_DATE, "facts": _FROM_MEMORY}.get(self.needs, "")


class FirstNeed(Need):
    """The same, while the conversation has cited nothing."""

    needs: Literal["current_facts", "facts", "nothing"]


def need_question(message: str, has_cited: bool, has_files: bool) -> Message:
    """The question to which a `Need` is the reply."""
    if len(message) > 2 * _ENDS:
        message = f"{message[:_ENDS]} … {message[-_ENDS:]}"
    return Message(
        "user", _QUESTION.format(message=message, cited=_CITED * has_cited, own=_OWN * has_files)
    )


def without_label(reply: str) -> str:
    """A reply as the model wrote it. One that saw its labels would begin to write them itself."""
    return reply.removeprefix(_FROM_MEMORY).removeprefix(_OUT_OF_DATE)

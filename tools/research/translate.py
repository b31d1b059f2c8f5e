"""Put a checked report into the reader's language.

A sentence is written and checked in its source's language, where the checker can compare the two.
Only then is it translated, and the translation must have the same figures.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from pydantic import BaseModel

from tools.models.chat import ChatModel
from tools.records.source import Origin
from tools.research import prompts
from tools.research.inquiry import Inquiry
from tools.research.model_prose import without_links
from tools.research.statement import Content, Section, Statement
from utils.context import estimate_tokens, fitting
from utils.language import detect_language, language_name

_INSTEAD = "Some sentences stand in their sources' language"


class _Lines(BaseModel):
    lines: list[str]


def translate(inquiry: Inquiry, content: Content) -> None:
    """Translate what is not in the report's language. Without a fit model, say that it is not."""
    foreign = [s for s in content.statements if detect_language(s.text) != inquiry.language]
    # A line of names and code looks foreign in any language.
    if len(foreign) <= len(content.statements) / 10:
        return
    origin = inquiry.journal.log.origin
    model = inquiry.model_for("write", origin)
    if model is None or model.is_small:
        reason = f"Translating into {language_name(inquiry.language)} takes a model of 3B or more."
        inquiry.journal.fail("write", "the language", f"{reason} {_INSTEAD}.")
        return
    sections = [*content.table, *content.sections]
    texts = [
        *(statement.text for statement in foreign),
        *(statement.label for statement in foreign if statement.label),
        *(section.heading for section in sections),
        *(headline.theme for headline in content.headlines),
    ]
    with inquiry.journal.stage("write", f"Translating into {language_name(inquiry.language)}"):
        done = _translations(inquiry, list(dict.fromkeys(texts)), origin)

    def told(statement: Statement) -> Statement:
        if (text := done.get(statement.text, statement.text)) == statement.text:
            return statement
        label = done.get(statement.label, statement.label)
        return replace(statement, text=text, label=label, quoted=False, original=statement.text)

    def retold(each: Section) -> Section:
        return Section(done.get(each.heading, each.heading), tuple(map(told, each.statements)))

    content.summary = list(map(told, content.summary))
    content.related = list(map(told, content.related))
    content.table = list(map(retold, content.table))
    content.sections = list(map(retold, content.sections))
    content.headlines = [
        replace(h, theme=done.get(h.theme, h.theme), statement=told(h.statement))
        for h in content.headlines
    ]


def _translations(inquiry: Inquiry, texts: list[str], origin: Origin) -> dict[str, str]:
    done: dict[str, str] = {}
    while texts and (model := inquiry.model_for("write", origin)):
        batch = fitting(texts, min(model.window // 6, 500))
        batch, texts = texts[: len(batch) or 1], texts[len(batch) or 1 :]
        lines = _ask(inquiry, batch, origin)
        if lines is None:
            continue
        pairs = zip(batch, lines, strict=True) if len(lines) == len(batch) else ()
        sound = {old: new for old, new in pairs if new and _figures(old) == _figures(new)}
        if len(sound) < len(batch):
            reason = f"A translation lost a line or changed a figure. {_INSTEAD}."
            inquiry.journal.fail("write", "the translation", reason)
        done |= sound
    return done


def _ask(inquiry: Inquiry, texts: Sequence[str], origin: Origin) -> list[str] | None:
    def ask(model: ChatModel) -> list[str]:
        cap = 3 * sum(map(estimate_tokens, texts)) + 40
        messages = prompts.translate(texts, inquiry.language, origin)
        reply = model.structured(messages, _Lines, inquiry.control, max_tokens=cap)
        return [without_links(line) for line in reply.lines]

    return inquiry.ask_model("write", "the translation", _INSTEAD, ask, origin)


def _figures(text: str) -> set[str]:
    """The numbers in a text, without the marks that each language puts into them."""
    numbers = re.findall(r"\d+(?:[.,]\d+|\s\d{3}\b)*", without_links(text))
    return {re.sub(r"\D", "", number) for number in numbers}

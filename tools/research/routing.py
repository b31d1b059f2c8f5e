"""Choose the profile for a question, and the further language to search in."""

from collections.abc import Mapping
from dataclasses import replace

from pydantic import BaseModel, Field, create_model

from tools.models.chat import ChatModel
from tools.research import prompts
from tools.research.inquiry import Inquiry
from tools.research.model_prose import without_links
from tools.search.profiles import GENERAL, Profile
from utils.errors import UsageError
from utils.language import detect_language
from utils.text import shorten

_FIELD_TOKENS = 20


class _Choice(BaseModel):
    field: str


def named_profile(profiles: Mapping[str, Profile], name: str) -> Profile:
    """The profile that the user named. Raises UsageError."""
    if name.lower() not in profiles:
        raise UsageError(f"There is no profile {shorten(name, 40)!r}. Use {', '.join(profiles)}.")
    return profiles[name.lower()]


def by_its_words(profiles: Mapping[str, Profile], text: str) -> Profile:
    """The profile with most cues in a question. In a tie, the later and narrower one."""
    best = max(reversed(list(profiles.values())), key=lambda profile: profile.cues_in(text))
    return best if best.cues_in(text) else profiles[GENERAL]


def classify(inquiry: Inquiry) -> tuple[Profile, str]:
    """The profile for the topic, and what chose it."""
    profiles = inquiry.parts.profiles
    cued = by_its_words(profiles, inquiry.topic.text)
    names = Field(json_schema_extra={"enum": list(profiles)})
    shape = create_model("Choice", __base__=_Choice, field=(str, names))

    def ask(model: ChatModel) -> str:
        messages = prompts.classify(inquiry.topic, profiles.values(), model.room(_FIELD_TOKENS))
        return model.structured(messages, shape, inquiry.control, max_tokens=_FIELD_TOKENS).field

    name = inquiry.ask_model("plan", "the field", "The question's words decided", ask)
    # "General" is also what a model says when it has not understood.
    if name in profiles and (name != GENERAL or cued.name == GENERAL):
        return profiles[name], "the model"
    return cued, "its words"


def add_english(inquiry: Inquiry) -> None:
    """Most of the literature is in English, so a question in another language is asked in both."""
    topic = inquiry.topic
    if topic.language == "en" or topic.sides or topic.is_lookup:
        return

    def ask(model: ChatModel) -> str:
        messages = prompts.in_english(topic, model.room(80))
        return model.write(messages, inquiry.control, max_tokens=80).content

    reply = inquiry.ask_model("plan", "the English query", "Nothing was searched in English", ask)
    english = shorten(without_links(reply or "").strip('"“” '), 200)
    if english and english != topic.query and detect_language(english) == "en":
        inquiry.topic = replace(topic, parts=(*(topic.parts or (topic.query,)), english))

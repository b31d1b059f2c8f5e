"""A conversation without forgotten runs or sources, and without the replies that repeat them."""

from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import replace

from tools.conversation.saved import Conversation, shows
from tools.conversation.state import digest_of, is_digest
from tools.forgetting.traces import Traces
from tools.models.messages import Message
from tools.records.file_names import file_name, is_file_url
from tools.records.log import ResearchLog
from tools.records.private import FORGOTTEN
from tools.records.shown import Shown
from utils.sentences import split_sentences
from utils.urls import urls_in
from utils.words import terms

Turn = list[Message]

_ECHO_WORDS = 3


def without_runs(
    conversation: Conversation, runs: Mapping[str, ResearchLog | None]
) -> Conversation:
    """The turns that showed these runs go whole. A run whose log cannot be read has None."""
    logs = [log for log in runs.values() if log]
    theirs = set(terms(" ".join(claim.text for log in logs for claim in log.claims)))
    turns = _pruned(conversation.turns, theirs, lambda t: [] if shows(t, runs.keys()) else t)
    shown = runs.get(conversation.run or "")
    if shown and conversation.claims and conversation.claims != shown.claims:
        conversation = conversation.model_copy(update={"run": None})  # They are a later answer's.
    return conversation.left_with(turns, runs.keys())


def without_sources(
    conversation: Conversation,
    traces: Traces,
    before: Mapping[str, ResearchLog],
    after: Mapping[str, ResearchLog],
) -> Conversation:
    """The user's words stay. `before` has all logs as they are, and `after` those that change."""

    def pruned(turn: Turn) -> Turn:
        if len(turn) < 2:
            return turn
        asked, *steps, reply = turn
        if reply.cites is None and (run := next((r for r in before if shows(turn, {r})), None)):
            if (
                run in after
                and after[run].report != before[run].report
                and is_digest(reply.content)
            ):
                reply = replace(reply, content=f"{digest_of(after[run])} Some of it is forgotten.")
                reply = replace(reply, shown=None)  # An edit shows the sentences that it changed.
        elif _is_derived(turn, traces):
            return _unanswered(turn)
        said = _terms([asked, reply])
        steps = [_emptied(step) if _has_some(step, traces, said) else step for step in steps]
        return [asked, *steps, reply]

    turns = [
        [_unnamed(message, traces) for message in turn]
        for turn in _pruned(conversation.turns, traces.terms, pruned, traces.has_files)
    ]
    run, sources, claims = conversation.run, conversation.sources, conversation.claims
    if run and run in after and (not claims or claims == before[run].claims):
        claims = claims and after[run].claims
        if after[run].sources != before[run].sources:  # Its numbers have closed up.
            sources = after[run].sources
    if lost := {source.n for source in sources if source.url in traces.texts}:
        sources = [source for source in sources if source.n not in lost]
        claims = [c for c in claims if c.citations and not lost & {x.source for x in c.citations}]
    if run and run in after and not after[run].report:
        run = None
    left = conversation.left_with(turns, set())
    answers = [
        answer
        for answer in left.answers
        if answer.id not in after and traces.texts.keys().isdisjoint(s.url for s in answer.sources)
    ]
    return left.model_copy(
        update={"run": run, "sources": sources, "claims": claims, "answers": answers}
    )


def _is_derived(turn: Turn, traces: Traces) -> bool:
    """Whether a short answer rests on a forgotten source."""
    asked, reply = turn[0], turn[-1]
    if reply.cites is not None:
        return not traces.texts.keys().isdisjoint(reply.cites)
    if not any(message.role == "tool" for message in turn):
        return False
    # The first release did not record what an answer cited.
    if traces.has_files and reply.origin == "local":
        return not traces.terms.isdisjoint(_terms([reply]) - _terms([asked]))
    return traces.is_quoted_in(reply.content) or any(
        traces.is_named_in(message.content) for message in turn[1:]
    )


def _has_some(step: Message, traces: Traces, said: Set[str]) -> bool:
    """Whether a call or its result, which the user never saw, has words of a forgotten source."""
    if step.role == "tool":  # It is cut off, and may hold no more of a source than its title.
        titles = filter(None, (text.partition("\n")[0] for text in traces.texts.values()))
        return traces.is_quoted_in(step.content) or any(t in step.content for t in titles)
    asked = (str(value) for call in step.tool_calls for value in call.arguments.values())
    own = set(terms(" ".join([step.content, *asked]))) - said
    return traces.has_files and step.origin == "local" and not traces.terms.isdisjoint(own)


def _emptied(step: Message) -> Message:
    calls = tuple(replace(call, arguments={}) for call in step.tool_calls)
    return replace(step, content=FORGOTTEN, tool_calls=calls)


def _pruned(
    turns: Sequence[Turn], theirs: Set[str], change: Callable[[Turn], Turn], strict: bool = False
) -> list[Turn]:
    """The turns as changed. A later reply that repeats what was taken out goes too.

    `theirs` are the words of what is forgotten. If `strict`, one such word is a repetition.
    """
    taken: set[str] = set()
    known: set[str] = set()
    left = []
    for turn in filter(None, turns):
        new = change(turn)
        known |= _terms(new[:1])
        is_from_memory = new == turn and not any(message.tool_calls for message in turn)
        if (
            is_from_memory
            and not is_digest(turn[-1].content)
            and _repeats(turn[1:], (taken & theirs) - known, strict)
        ):
            new = _unanswered(turn)
        taken |= _terms(turn) - _terms(new)
        known |= _terms(new)
        left += [new] if new else []
    return left


def _repeats(replies: Sequence[Message], taken: Set[str], strict: bool) -> bool:
    for sentence in (s for reply in replies if taken for s in split_sentences(reply.content)):
        own = set(terms(sentence))
        if len(own & taken) >= (1 if strict else max(_ECHO_WORDS, len(own) / 2)):
            return True
    return False


def _unanswered(turn: Turn) -> Turn:
    return [turn[0], Message("assistant", FORGOTTEN, origin=turn[-1].origin)]


def _unnamed(message: Message, traces: Traces) -> Message:
    def unnamed(value: object) -> object:
        return traces.unnamed(value) if isinstance(value, str) else value

    calls = tuple(
        replace(call, arguments={name: unnamed(value) for name, value in call.arguments.items()})
        for call in message.tool_calls
    )
    shown = message.shown and _without_traces(message.shown, traces)
    return replace(message, content=traces.unnamed(message.content), tool_calls=calls, shown=shown)


def _without_traces(shown: Shown, traces: Traces) -> Shown:
    """Each piece that names or quotes a forgotten source goes whole."""
    titles = (text.partition("\n")[0] for text in traces.texts.values())
    names = {*titles, *map(file_name, filter(is_file_url, traces.texts))} - {""}

    def kept(text: str) -> str:
        plain = text.replace("\\", "")  # Markdown has a backslash before each _ of a name.
        is_named = traces.is_named_in(plain) or traces.is_named_in(text)
        is_linked = any(map(traces.target.means, urls_in(plain)))
        is_told = traces.is_quoted_in(plain) or any(name in plain for name in names)
        return "" if is_named or is_linked or is_told else text

    return replace(
        shown,
        text=kept(shown.text),
        notices=tuple(filter(kept, shown.notices)),
        failures=tuple(filter(kept, shown.failures)),
        error=kept(shown.error),
    )


def _terms(messages: Sequence[Message]) -> set[str]:
    return {term for message in messages for term in terms(message.content)}

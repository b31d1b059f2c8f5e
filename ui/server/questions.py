"""Where each sub-question of a run stands, worked out from the run's events."""

from tools.records import events
from tools.records.brief import SubQuestion


class Questions:
    """Once the search has begun, a sub-question keeps its place even if it is dropped."""

    def __init__(self) -> None:
        self._now: tuple[SubQuestion, ...] = ()
        self._seen: dict[str, SubQuestion] = {}
        self._asked: set[str] = set()
        self._asking: set[str] = set()
        self._has_ended = False
        self._told: list[dict[str, str]] = []

    def changed_by(self, event: events.Event) -> list[dict[str, str]] | None:
        """Each one's `text` and `state`, if the event has changed any."""
        match event:
            case events.QuestionsSet(subs):
                self._now = subs
                self._seen = (self._seen if self._asked else {}) | {sub.text: sub for sub in subs}
                if self._asking:  # The round's end is about to be told.
                    return None
            case events.RoundPlanned(_, _, queries):
                self._asking = set(map(str.casefold, queries))
                self._asked |= self._asking
            case events.RoundEvaluated():
                self._asking = set()
            case events.RunEnded():  # A round that was cut off is done again.
                self._asked, self._asking = self._asked - self._asking, set()
            case events.StageStarted("write"):
                self._asking, self._has_ended = set(), True
            case _:
                return None
        told = self._told
        self._told = [{"text": sub.text, "state": self._state(sub)} for sub in self._seen.values()]
        return None if told == self._told else self._told

    def _state(self, sub: SubQuestion) -> str:
        queries = set(map(str.casefold, sub.queries))
        if sub not in self._now:
            return "dropped"
        if queries & self._asking:
            return "searching"
        if queries & self._asked or (self._asked and not queries):
            return "searched" if sub.state == "open" else sub.state
        if sub.state in ("covered", "disputed"):  # By what the other queries found.
            return sub.state
        if self._has_ended:
            return "unsearched"
        # A review leaves none open but those that it adds.
        is_late = sub.state == "open" and (sub.kind == "user" or self._now[0].state != "open")
        return "new" if is_late and self._asked else "waiting"

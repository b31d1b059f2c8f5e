"""/forget: say what will go, ask, and say what went."""

from collections.abc import Callable

from tools.forgetting.erasing import forget
from tools.forgetting.losses import leftovers, losses
from tools.forgetting.plan import Plan, Planner
from tools.forgetting.traces import Target
from ui.terminal.files import typed_paths
from ui.terminal.remembering import show_list
from ui.terminal.session import Session
from utils.errors import UsageError
from utils.text import shorten
from utils.urls import is_web_url


def forget_command(session: Session, argument: str) -> None:
    """/forget: remove something from every store. Losing reports or exports is confirmed first."""
    parts, state, screen = session.parts, session.chat.state, session.screen
    target = argument.removesuffix("--yes").strip()
    if not target:
        raise UsageError("Name a run, a conversation, an address, a site or a file, or say all.")
    choose, is_conversation = _chooser(session, target)
    in_hand, agreed = state.conversation, None
    plan = session.worker.run(lambda _: choose(Planner(parts, in_hand)), "Looking for it")
    is_unsaved = plan.prune(in_hand) != in_hand
    if not (is_unsaved or plan.urls or plan.workbooks or any(losses(plan))):
        if Target(target).is_a_place:  # A search result may have been cached and never read.
            session.worker.run(lambda _: forget(parts, choose), "Forgetting")
        raise UsageError(
            f"Memory holds no run, conversation, address, site or file {shorten(target, 80)!r}. "
            "/memory and /history show what there is."
        )
    is_grave = plan.everything or plan.runs or plan.logs or plan.conversations or plan.libraries
    if (is_grave or plan.uploads) and not is_conversation and target == argument:
        if not _agrees(session, list(losses(plan))):
            screen.note("Nothing was deleted.")
            return
        agreed = plan
    plan, documents = session.worker.run(
        lambda _: forget(parts, choose, agreed, in_hand), "Forgetting"
    )

    state.forget(plan.prune)
    _tell(session, plan, documents)
    if is_conversation:
        screen.out.say("Its reports stay, and so do the pages that were read for it.")


def _agrees(session: Session, lost: list[str]) -> bool:
    if not session.screen.interactive:
        raise UsageError(f"This would delete {'; '.join(lost)}. Add --yes to do that.")
    show_list(session, "This deletes", lost, len(lost))
    answer = session.screen.ask("Delete it for good? [y/N] ") or ""
    return answer.strip().lower() in ("y", "yes")


def _tell(session: Session, plan: Plan, documents: int) -> None:
    if plan.everything and not plan.left:
        session.screen.out.say("Everything is forgotten.")
        return
    gone = list(losses(plan, documents))
    show_list(session, "Forgot", gone or ["what was on record of it"], len(gone) + 1)
    kept = leftovers(plan)
    show_list(session, "Not deleted, and may still hold some of it", kept, len(kept))


def _chooser(session: Session, target: str) -> tuple[Callable[[Planner], Plan], bool]:
    """The plan for whatever the words name, and whether that is a conversation."""
    ids = session.parts.logs.ids()
    if target.lower() == "all":
        return Planner.everything, False
    if target in session.chat.state.saved.names():
        return lambda planner: planner.conversation(target), True
    if target == "last" or any(i.endswith(target) and len(target) > 3 for i in ids):
        # By its whole id, a run whose log is damaged can be deleted too.
        run = target if target in ids else session.parts.logs.find(target).id
        return lambda planner: planner.runs([run]), False
    # A file that was dragged into the terminal comes with quotes or backslashes.
    is_dragged = any(mark in target for mark in "\"'\\") and not is_web_url(target)
    place = Target(str(typed_paths(target)[0]) if is_dragged else target)

    def sources_or_topic(planner: Planner) -> Plan:
        topic = target.strip("\"'“”").casefold()
        runs = [log.id for log in planner.logs.values() if log.topic.casefold() == topic]
        plan = planner.sources(place)
        return planner.runs(runs) if runs and not plan.urls else plan

    return sources_or_topic, False

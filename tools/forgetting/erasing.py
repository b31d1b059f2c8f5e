"""Carry a plan out, in every store."""

import os
import shutil
from collections.abc import Callable
from contextlib import closing, suppress

from tools.conversation.prompt_history import HISTORY_FILE, remove_typed
from tools.conversation.saved import Conversation, Conversations
from tools.forgetting.plan import Plan, Planner
from tools.memory.exports import EXPORTS_FOLDER, Exports
from tools.memory.files import FILES_FILE, FileStore
from tools.parts import Parts
from tools.uploads import Uploads, among
from utils.at_work import alone
from utils.cache import open_cache
from utils.errors import StoreError, UsageError
from utils.home import OLLAMA_LOG

# What a crash leaves of a file that was being written.
_SCRATCH = (
    f".{HISTORY_FILE}.*.tmp",
    "conversations/.*.json.*.tmp",
    "research_logs/.research_*.tmp",
    ".footnote-*.tmp",
    f"{EXPORTS_FOLDER}/**/.footnote-*.tmp",
)


def forget(
    parts: Parts,
    choose: Callable[[Planner], Plan],
    agreed: Plan | None = None,
    in_hand: Conversation | None = None,
) -> tuple[Plan, int]:
    """Forget what `choose` plans. Returns that plan, and how many documents went.

    Raises UsageError before anything is deleted if the plan is no longer the `agreed` one, or
    another Footnote is at work. After a StoreError, the same request finishes the job.
    """
    with alone(parts.config.home):
        plan = choose(Planner(parts, in_hand))
        if agreed and plan != agreed:
            raise UsageError(
                "Another Footnote has changed it meanwhile, so nothing was forgotten. Try again."
            )
        try:
            return plan, _carry_out(parts, plan)
        except OSError as error:
            raise StoreError(f"Cannot delete {error.filename}: {error.strerror}.") from error


def _carry_out(parts: Parts, plan: Plan) -> int:
    """What a plan is made from goes after what it leads to."""
    home = parts.config.home
    # Neither of these can be searched: the cache's keys are hashes, and Ollama's lines are its own.
    open_cache(parts.config, parts.warn).clear()
    with suppress(FileNotFoundError):  # Ollama may have it open, and would keep a deleted one.
        os.truncate(home / OLLAMA_LOG, 0)
    for path in (*plan.exports, *(path for pattern in _SCRATCH for path in home.glob(pattern))):
        path.unlink(missing_ok=True)
    if plan.everything:
        Exports(home).erase_all()
    else:
        Exports(home).tidy(plan.runs)
    remove_typed(home, plan.typed)
    saved = Conversations(home, parts.warn)
    for name, conversation in plan.conversations.items():
        saved.prune(name, conversation)

    documents = 0
    if plan.everything:
        parts.memory.forget_all()
    elif (urls := plan.urls | plan.addresses) or plan.runs or plan.sentences:
        documents = parts.memory.forget(urls, {*plan.runs, *plan.sentences})
    if (plan.everything or plan.urls or plan.runs) and parts.memory.shares_its_index():
        index = parts.config.path(parts.config.rag.chroma_db_path)
        plan.left[index] = "another program may use it too. If none does, delete that folder"
    if plan.sentences or plan.relinked:
        parts.memory.mark_behind()  # So the next run indexes what is left of those reports.
    for run_id in plan.workbooks:
        with suppress(FileNotFoundError):
            shutil.rmtree(parts.logs.workbook(run_id))
    for log in (plan.logs | plan.relinked).values():
        if not log.report:
            parts.logs.path(log.id).with_suffix(".md").unlink(missing_ok=True)
        parts.logs.save(log)
    for run_id in plan.runs:
        parts.logs.remove(run_id)
    if plan.everything:
        parts.files.libraries.catalog.discard()
    elif plan.libraries or plan.left_out:
        parts.files.libraries.catalog.forget(plan.libraries, plan.left_out)
    if plan.uploads and not plan.everything:  # Even if memory keeps them, their index does not.
        with closing(FileStore(parts.config.path(FILES_FILE))) as index_of_files:
            tops = [path.as_uri() for path in plan.uploads]
            index_of_files.erase({*tops, *among(index_of_files.urls(), plan.uploads)})
    Uploads(home).forget(plan.uploads, plan.urls, parts.memory.urls, bool(plan.runs))
    return documents

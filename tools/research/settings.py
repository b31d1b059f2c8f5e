"""The limits of one run, from its arguments, its mode and the config."""

from datetime import date

from pydantic import BaseModel, ConfigDict, ValidationError

from tools.definitions import Length, Mode, ResearchArgs, parse_arguments
from tools.records.log import ResearchLog
from tools.search.query import Scope
from utils.config import ResearchSettings
from utils.errors import StoreError

MODE_ROUNDS: dict[Mode, int] = {"speed": 2, "balanced": 6, "quality": 25}
PAGES_PER_QUERY = 3


class RunSettings(BaseModel):
    """What a log's `settings` say of the limits. `depth` is the most rounds that it may take."""

    model_config = ConfigDict(frozen=True)

    depth: int
    breadth: int
    quality_threshold: float
    mode: Mode | None
    length: Length | None
    thorough: bool
    max_queries: int
    max_sources: int
    round_tokens: int
    round_seconds: float
    review_plan: bool = False
    sites: tuple[str, ...] = ()
    exclude_sites: tuple[str, ...] = ()
    since: date | None = None
    language: str | None = None
    profile: str | None = None
    send_private: bool = False

    @property
    def scope(self) -> Scope:
        """The sites and dates, as searches take them."""
        return Scope(self.sites, self.exclude_sites, self.since, send_private=self.send_private)


def settle(args: ResearchArgs, config: ResearchSettings) -> RunSettings:
    """What the user set wins over the mode, and the mode over the defaults."""
    depth = args.depth or (MODE_ROUNDS[args.mode] if args.mode else config.default_depth)
    breadth = args.breadth or config.default_breadth
    queries, sources = config.max_total_queries, config.max_indexed_sources
    if args.mode == "quality":
        if not config.changed("max_total_queries"):
            queries = max(queries, depth * breadth)
        if not config.changed("max_indexed_sources"):
            sources = max(sources, depth * breadth * PAGES_PER_QUERY)
    threshold = args.quality_threshold
    return RunSettings(
        depth=depth,
        breadth=breadth,
        quality_threshold=config.quality_threshold if threshold is None else threshold,
        mode=args.mode,
        length=args.length,
        thorough=args.thorough,
        max_queries=queries,
        max_sources=sources,
        round_tokens=config.max_tokens_per_iteration,
        round_seconds=config.timeout_per_iteration,
        review_plan=config.review_plan if args.review_plan is None else args.review_plan,
        sites=args.scope.sites,
        exclude_sites=args.scope.excluded_sites,
        since=args.since,
        language=args.language,
        profile=args.profile and args.profile.lower(),
        send_private=args.send_private,
    )


def recorded(log: ResearchLog, config: ResearchSettings) -> RunSettings:
    """The limits that a run was started with. Raises StoreError."""
    # The first release wrote a log before its settings, so a killed run may have none.
    usual = settle(parse_arguments(ResearchArgs, {"topic": log.topic}), config).model_dump()
    try:
        return RunSettings.model_validate(usual | log.settings)
    except ValidationError as error:
        name = error.errors()[0]["loc"][0]
        raise StoreError(f"The log of {log.id} is damaged: its setting {name} is wrong.") from error

"""The limits of one run, from its arguments, its mode and the config."""

from dataclasses import dataclass

from tools.definitions import Length, Mode, ResearchArgs
from utils.config import ResearchSettings

MODE_ROUNDS: dict[Mode, int] = {"speed": 2, "balanced": 6, "quality": 25}
PAGES_PER_QUERY = 3


@dataclass(frozen=True)
class RunSettings:
    """`depth` is the most rounds that the run may take."""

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
    )

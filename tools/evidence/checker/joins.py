"""Tell a clause that joins two neighbouring sentences from one that only takes a figure."""

from collections.abc import Sequence

from tools.evidence.checker.anchors import anchors, has
from tools.evidence.checker.places import Place
from tools.evidence.checker.tokens import Row, meaning

_REACH = 3  # tokens


def brought_along(claim: Row, nearest: Row, places: Sequence[Place], said: Sequence[Row]) -> Row:
    """The clause's figures that come from beside its `nearest` sentence with words of their own.

    `said` has the tokens of each of the `places`.
    """
    main = places[said.index(nearest)]
    beside = [
        row
        for place, row in zip(places, said, strict=True)
        if place.passage == main.passage and abs(place.first - main.first) == 1
    ]
    found = []
    for i, token in enumerate(claim):
        around = claim[max(i - _REACH, 0) : i + _REACH + 1]
        own = meaning(around) - meaning(nearest) - meaning(anchors(around))
        found += [token for row in beside if has([row], token, claim) and own & meaning(row)]
    return found

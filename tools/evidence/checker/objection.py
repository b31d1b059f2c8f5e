"""What a rule holds against a clause."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Objection:
    """Why a clause is not confirmed: a gap, or a conflict, which may be a `plain` one."""

    reason: str
    plain: bool = False
    conflicts: bool = True

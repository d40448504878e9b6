"""A deal that a user's compiled strategy breaks off is played again with it in Python, whose meaning is the truth.

Guards raise where compiled code would part from Python, so even a case that the check's sample missed gets its result.
"""

import dataclasses
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from simulator.execution.jobs import Lineup
from simulator.execution.worker import Fault, Worker
from simulator.statistics.rows import Rows


def with_users_in_python(lineup: Lineup) -> Lineup:
    """The line-up in which no user's strategy is compiled, unless it is to keep the meaning of a stored run."""
    users = {place for place, each in enumerate(lineup.entrants) if not (each.is_built_in or each.is_as_released)}
    return lineup if users <= lineup.in_python else replace(lineup, in_python=lineup.in_python | users)


def play_as_python_would(worker: Worker, first_deal: int, deals: int, **options: Any) -> Rows:
    """As `worker.play`. A Fault is raised only if Python meets it too."""
    parts: list[Rows] = []
    end, in_python = first_deal + deals, None
    while first_deal < end:
        try:
            parts.append(worker.play(first_deal, end - first_deal, **options))
            break
        except Fault as fault:
            if (lineup := with_users_in_python(worker.lineup)) is worker.lineup:
                raise
            deal = fault.deal
        in_python = in_python or Worker(lineup)
        if deal > first_deal:
            parts.append(worker.play(first_deal, deal - first_deal, **options))
        parts.append(in_python.play(deal, 1, **options))
        first_deal = deal + 1
    return parts[0] if len(parts) == 1 else _joined(parts)


def lineup_to_watch(seated: Lineup, deal: int) -> Lineup:
    """The line-up that plays this deal as a run does, in one go."""
    if (in_python := with_users_in_python(seated)) is not seated:
        with suppress(Fault):
            Worker(seated).play(deal, 1)
            return seated
    return in_python


def _joined(parts: list[Rows]) -> Rows:
    columns = [field.name for field in dataclasses.fields(Rows) if getattr(parts[0], field.name) is not None]
    return replace(parts[0], **{name: np.concatenate([getattr(part, name) for part in parts]) for name in columns})

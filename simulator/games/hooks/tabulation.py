"""Tabulating a hook that says whether a rank may go on a top, so that an engine need not call it for every rank.

The hook is run as plain Python on a table that shows only the top and what never changes. An answer that it gives
without reading more, and that is the same for every seat, holds throughout every game.
"""

from typing import Any

from simulator.games.hooks.custom_rules import CustomRules, table_of
from simulator.kernel.bits import bit
from simulator.kernel.hooks import HookCall, HookFailed
from simulator.kernel.match import HookCode


class _Varies(BaseException):
    """A hook has read something that changes during a game."""


class _Probe:
    """A table that shows a seat, a top, and the constant members of a real table."""

    def __init__(self, seat: int, top: int, constants: dict[str, Any]) -> None:
        vars(self).update(constants, seat=seat, top=top)

    def __getattr__(self, name: str) -> Any:
        raise _Varies


def tabulate(custom: CustomRules, place: int, state: Any, code: HookCode) -> None:
    """Write into `code` the fixed answers of the hook at this position, for the table that `state` is laid out for."""
    hooks, hook = custom.hooks, custom.hooks.points[place]
    table = table_of(hooks, hook, state, 0, 0)
    constants = {name: getattr(table, name) for name in hooks.constants}
    seats = range(state.match.players if "seat" in hook.arguments else 1)
    for top in hooks.tops:
        answers, probes = code.answers[top], [_Probe(seat, top, constants) for seat in seats]
        for rank in hooks.ranks:
            try:
                otherwise, if_usual = (
                    {custom.call(HookCall(state.match, place, each.seat, rank, top, usual), each) for each in probes}
                    for usual in (False, True)
                )
            except (_Varies, HookFailed):  # a failure counts only if a game comes to it
                continue
            if len(otherwise) == len(if_usual) == 1:
                answers.known |= bit(rank)
                answers.if_usual |= bit(rank) * if_usual.pop()
                answers.otherwise |= bit(rank) * otherwise.pop()
    code.knows_all_answers = all(code.answers[top].known == sum(map(bit, hooks.ranks)) for top in hooks.tops)

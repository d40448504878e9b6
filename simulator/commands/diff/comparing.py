"""Matching the cells and the strategies of two stored results, and estimating each change.

docs/reference/statistics.md explains the method.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import convert

from simulator.commands.diff.document import Change, Diff, RunFields
from simulator.commands.diff.figures import READERS, Figure, Figures
from simulator.commands.diff.setups import cells_of, setup_differences
from simulator.errors import BadInput
from simulator.inputs.text import counted
from simulator.reporting.cells import NOTABLY_UNFINISHED
from simulator.reporting.documents import Json, Provenance, Units, common_fields
from simulator.reporting.words import joined
from simulator.statistics.intervals import direction_of, recovered_difference

_Cells = Sequence[tuple[dict[str, Any], Json, Json]]  # each place on the axes that both played, with the two cells


def compare_runs(a: Json, b: Json) -> Diff:
    """Return the document that compares two results, or raise BadInput unless they are of one command and game."""
    _check_comparable(a, b)
    read, axes = READERS[a["command"]], list(dict.fromkeys([*a.get("axes", []), *b.get("axes", [])]))
    cells, pairs, unmatched = _shared_cells(a, b, axes), [], set()
    for at, ours, theirs in cells:
        before, after = read(a, ours), read(b, theirs)
        labels = _matched(before, after)
        unmatched |= (before.keys() - labels.keys()) | (after.keys() - set(labels.values()))
        pairs += [
            (at, one, other, measure, figure, after[other][measure])
            for one, other in labels.items()
            for measure, figure in before[one].items()
        ]
    changes = [_change(*pair, len(pairs), a["seed"] == b["seed"]) for pair in pairs]
    return Diff(
        **common_fields("diff", a["game"], a["engine"], a["seed"]),
        sources=convert(a["sources"], Provenance),
        units=Units(**a["units"]),
        runs=[RunFields(each["saved"], each["command"], each["seed"], _games(each)) for each in (a, b)],
        axes=axes,
        setup=setup_differences(a, b),
        changes=changes,
        notes=list(_limits(a, b, cells, sorted(map(str, unmatched)))),
    )


def _games(result: Json) -> int:
    return sum(cell["games"] + cell.get("expert_games", 0) for cell in cells_of(result))


def _check_comparable(a: Json, b: Json) -> None:
    for each in (a, b):
        if "experiments" in each:
            raise BadInput(f"{each['saved']} holds a batch. Give the subfolder of one of its experiments.")
    for field, verb in (("game", "is of"), ("command", "is from")):
        if a[field] != b[field]:
            raise BadInput(
                f"{a['saved']} {verb} {a[field]}, and {b['saved']} {verb} {b[field]}. "
                f"diff takes two folders of the same {field}."
            )
    if a["command"] not in READERS:
        raise BadInput(f"These folders are from {a['command']}. diff takes those of {joined(list(READERS), 'or')}.")


def _shared_cells(a: Json, b: Json, axes: Sequence[str]) -> _Cells:
    """Return the cells that agree on every axis of either result. A result that lacks an axis has one value for it."""

    def place_of(result: Json, cell: Json) -> tuple[Any, ...]:
        table = {"players": cell["players"], "decks": cell["decks"], "preset": result["setup"].get("preset")}
        return tuple(map((cell["rules"] | table | cell.get("at", {})).get, axes))

    ours, theirs = ({place_of(each, cell): cell for cell in cells_of(each)} for each in (a, b))
    return [(dict(zip(axes, place, strict=True)), ours[place], theirs[place]) for place in ours if place in theirs]


def _matched(a: Figures, b: Figures) -> dict[str | None, str | None]:
    """Return the label in `b` for each of `a` that has one: its own, or else the next of those that are left over."""
    by_place = dict(
        zip((label for label in a if label not in b), (label for label in b if label not in a), strict=False)
    )
    return {label: by_place.get(label, label) for label in a if label in b or label in by_place}


def _change(
    at: dict[str, Any],
    label: str | None,
    label_b: str | None,
    measure: str,
    a: Figure,
    b: Figure,
    count: int,
    shares_deals: bool,
) -> Change:
    # A result does not say how shared deals tie it to another. Swapping two strategies' seats makes that a negative
    # correlation, so the worst that the overlap allows is assumed.
    correlation = -math.sqrt(min(a.deals, b.deals) / max(a.deals, b.deals)) if shares_deals else 0.0
    change = recovered_difference(b.among(count), a.among(count), correlation)
    return Change(at, label, label_b, measure, a.estimate.value, b.estimate.value, *change, direction_of(change))


def _limits(a: Json, b: Json, cells: _Cells, unmatched: Sequence[str]) -> Iterator[str]:
    """Yield the sentences that say what the comparison leaves out, or could be misread for."""
    if cells and (alone := len(cells_of(a)) + len(cells_of(b)) - 2 * len(cells)):
        yield f"Left out: {counted(alone, 'cell')} that only one of them played."
    if unmatched:
        yield f"Left out, for want of a counterpart: {joined(unmatched)}."
    if any(ours["players"] != theirs["players"] for _, ours, theirs in cells):
        yield "The tables differ in size, which by itself changes par, and every rate with it."
    if (worst := max((_unfinished(cell) for _, *both in cells for cell in both), default=0)) > NOTABLY_UNFINISHED:
        yield f"Up to {worst:.1%} of games never finished. Means leave those out, and may have changed for that reason."


def _unfinished(cell: Json) -> float:
    return cell["measures"]["unfinished"]["value"] if "measures" in cell else cell.get("unfinished", 0) / cell["games"]

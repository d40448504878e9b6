"""Abroasta played by a network."""

from pathlib import Path
from typing import Any

from simulator.compiler.compiling import compiled
from simulator.games.abroasta.state import State
from simulator.games.abroasta.strategies.features import ROWS, VERSION, describe_reaches, describe_slaps, list_reaches
from simulator.games.abroasta.view import Reach, SlapView, View
from simulator.games.features import Chooser, Features, Functions, Goal, Pace, Shipped
from simulator.games.game import Conditions
from simulator.networks.scoring import best_move
from simulator.networks.sheets import Sheet, new_sheet
from simulator.networks.shelves import shelf
from simulator.networks.weights import packed_size

_SHELF = ("general",)


def deciding(choose: Chooser) -> Functions:
    def reach(view: View, goal: Goal = Goal.AUTO) -> Reach:
        sheet, place = new_sheet(), 0
        list_reaches(sheet, view)
        if sheet.count > 1:
            describe_reaches(sheet, view)
            place = choose(sheet, view, 0)
        return Reach(sheet.moves[place].what, sheet.moves[place].how)

    def slap(view: SlapView) -> int:
        if view.piles == 1:
            return 0
        sheet = new_sheet()
        describe_slaps(sheet, view)
        return sheet.moves[choose(sheet, view, 0)].what

    return {"reach": reach, "slap": slap}


@compiled
def _place_on_shelf(state: State, goal: int) -> int:
    return 0


def _strange(conditions: Conditions) -> list[str]:
    limits = {
        "more than 8 players": conditions.players > 8,
        "more than 4 decks": conditions.decks > 4,
        f"penalty={conditions.rules['penalty']}": conditions.rules["penalty"] > 24,
    }
    return [words for words, applies in limits.items() if applies]


FEATURES = Features(
    "abroasta",
    VERSION,
    ROWS,
    deciding,
    Pace(rate=0.6, head_rate=0.1, rare=0.02, stress=6.0, trace=0.65, temperature=0.004, whim=0.03),
    sparring={"self": 3, "highest": 6, "tactician": 6, "hoarder": 2, "lowest": 2, "random": 1},
    measured_against=("tactician", "highest", "master"),
    default_games=lambda conditions: 2_000_000 // conditions.decks // 1_000 * 1_000,
    shelf=[Path(__file__).with_name("models") / f"{name}.npz" for name in _SHELF],
    place_on_shelf=_place_on_shelf,
    practice=lambda conditions: {"target": 1},
    practice_games=4,
    points_at_stake=lambda conditions: 2 * (52 + conditions.rules["penalty"]) * conditions.decks / conditions.players,
)
_shelf_address = shelf("abroasta", FEATURES.shipped)
_NETWORK_SIZE = packed_size(ROWS)


@compiled
def _choose(sheet: Sheet, view: Any, blur: int) -> int:
    return best_move(sheet, _shelf_address() + _NETWORK_SIZE * _place_on_shelf(view._state, sheet.goal), view, blur)


master = Shipped.of(
    "master",
    FEATURES,
    _choose,
    _strange,
    """Play by a small neural network, which has learnt the move, the pile, when to wait, and the slap.

    In each round it tries to score as far below the table's mean as it can. That serves either goal, so goal=win and
    goal=survive play alike.
    """,
)

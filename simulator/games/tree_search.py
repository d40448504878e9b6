"""The strategy `mcts`, which every game that can be stepped has. simulator/search/mcts.py does its searching."""

import itertools
import random
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from simulator.games.steps import Steps
from simulator.jit.calls import words_of
from simulator.jit.records import load_words
from simulator.kernel.match import OVER, start_streams
from simulator.search.mcts import HORIZON, search_data, tree_search
from simulator.search.rewards import SearchGoal
from simulator.strategies.strategy import Strategy, between

MCTS = "mcts"

_ITERATIONS = between(1, 1_000_000, default=200, tunable=False, meaning="Imagined games for each decision.")
_FEWEST_DECISIONS, _MOST_DECISIONS = 300, 10_000  # of the random play in which candidates are collected
# Work is counted in imagined decisions. These figures size runs, so a stored run resumes only if they stay as they are.
_WORK_TO_DETERMINIZE = 15
_MOVES_A_DECISION = 8  # listing so many legal moves costs as much as a decision does
_ENOUGH_DECISIONS = 1_000  # no further deal is begun once random play has made so many


@dataclass(frozen=True, eq=False, kw_only=True)
class TreeSearchStrategy(Strategy):
    """The `mcts` of one game.

    Attributes:
        owner: The `Game`.
        new_state: Takes a table config, and returns a state of that game.
    """

    owner: Any = field(repr=False)
    new_state: Callable[[Any], Any] = field(repr=False)
    _data_by_table: dict[str, np.ndarray] = field(default_factory=dict, repr=False)
    _work_by_table: dict[str, int] = field(default_factory=dict, repr=False)

    def data_for(self, conditions: Any, values: Mapping[str, Any]) -> np.ndarray:
        if (table := repr(conditions)) not in self._data_by_table:
            candidates = _candidates(self.owner.steps, self._state_at(conditions))
            self._data_by_table[table] = search_data(self.owner.losses_matter(conditions), candidates)
        return self._data_by_table[table]

    def work_for(self, conditions: Any, values: Mapping[str, Any]) -> int:
        """Return about how many decisions one seat imagines in a game. It is counted, and so the same everywhere."""
        if (table := repr(conditions)) not in self._work_by_table:
            self._work_by_table[table] = _work_an_iteration(self.owner.steps, self._state_at(conditions))
        return self._work_by_table[table] * values["iterations"]

    def _state_at(self, conditions: Any) -> Any:
        state, traits = self.new_state(conditions), self.owner.traits.values()
        for seat in state.match.seats[: conditions.players]:
            seat.agent.traits[: len(traits)] = [each.encode(each.default) for each in traits]
        return state

    def __reduce__(self) -> tuple[Any, ...]:
        return getattr, (self.owner, "tree_search")


def search_functions(steps: Steps) -> dict[str, Callable[..., Any]]:
    """Return the function by which `mcts` makes each decision of a game, by the decision's name."""
    search = tree_search(steps)

    def deciding(example: Any) -> Callable[..., Any]:
        def mcts(view: Any, iterations: int = _ITERATIONS, goal: SearchGoal = SearchGoal.AUTO) -> Any:
            """Search by information-set Monte Carlo tree search, knowing nothing but the rules.

            Each iteration guesses the unseen cards, follows the tree of moves, and plays on at random. It plays half
            for the score, and half to win or, where losses matter, not to lose, unless you name one `goal`.
            """
            search(view._state, iterations, goal)
            return load_words(view._state.match.answer, example)

        return mcts

    return {step.name: deciding(step.example) for step in steps.decisions}


def _candidates(steps: Steps, state: Any) -> list[list[tuple[int, ...]]]:
    """Return, for each decision that lists no moves in compiled code, every answer that might be legal at the table.

    A game's `moves` may go by the view, so it is asked throughout some random play, and for longer if it does.
    """
    found: list[dict[tuple[int, ...], None]] = [{} for _ in steps.decisions]
    unlisted = [place for place, step in enumerate(steps.decisions) if not step.list_moves]

    def collect(place: int) -> bool:
        """Add what `moves` gives now. Return whether it gave more than it had before."""
        step, before = steps.decisions[place], len(found[place])
        found[place].update(dict.fromkeys(tuple(words_of(move)) for move in step.moves(step.look(state))))
        return 0 < before < len(found[place])

    goes_by_view, play = False, itertools.chain.from_iterable(_random_games(steps, state))
    for made, (place, _) in enumerate(itertools.islice(play, _MOST_DECISIONS if unlisted else 0)):
        goes_by_view |= place in unlisted and collect(place)
        if made == _FEWEST_DECISIONS and not goes_by_view:
            break
    for place in unlisted:
        if not found[place]:  # a rare decision, which that play never met
            collect(place)
    return [list(answers) for answers in found]


def _work_an_iteration(steps: Steps, state: Any) -> int:
    """Return the mean work of a seat in a game of random play, if it made one iteration wherever it had a choice."""
    work = games = decisions = 0
    for game in _random_games(steps, state):
        counts = [count for _, count in itertools.islice(game, _MOST_DECISIONS)]
        listed = [0, *itertools.accumulate(counts)]
        for start, count in enumerate(counts):
            if count > 1:
                end = min(start + HORIZON, len(counts))
                work += _WORK_TO_DETERMINIZE + end - start + (listed[end] - listed[start]) // _MOVES_A_DECISION
        games, decisions = games + 1, decisions + len(counts) + _WORK_TO_DETERMINIZE
        if decisions >= _ENOUGH_DECISIONS:
            break
    return work // (games * state.match.players)


def _random_games(steps: Steps, state: Any) -> Iterator[Iterator[tuple[int, int]]]:
    """Yield the same random games each time, which are played in plain Python as they are read.

    A game yields each decision before it is made, with the number of its legal moves.
    """
    chance, match = random.Random(0), state.match

    def play(deal: int) -> Iterator[tuple[int, int]]:
        start_streams(match, deal)
        steps.reset(state)
        while (place := steps.advance(state)) != OVER:
            match.decision, step = place, steps.decisions[place]
            moves = step.legal_moves(step.look(state))
            yield place, len(moves)
            step.apply(state, chance.choice(moves))

    return map(play, range(_MOST_DECISIONS))

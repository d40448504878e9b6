"""Abroasta's coach, for `review`."""

import functools
from collections.abc import Callable, Sequence

from simulator.games.abroasta.decisions import STEPS
from simulator.games.abroasta.engine import look_at_race
from simulator.games.abroasta.ranks import FOUR, MOVE_NAMES, OPEN
from simulator.games.abroasta.state import CLUB_FOUR, EYE, REACH, SLAP, State
from simulator.games.abroasta.timeline import restart_clock
from simulator.games.abroasta.view import LARGEST, SMALLEST, WAIT
from simulator.games.coaching import Coach, Move, Words
from simulator.jit.compiling import Routine
from simulator.kernel.bits import each, how_many
from simulator.kernel.chance import bits_at
from simulator.kernel.match import OVER, fault, reseed

_TURNS_PER_ROUND = 110  # for each deck


def _rollout_engine() -> Callable[[State], int]:
    ask, apply, advance = STEPS.ask, STEPS.apply, STEPS.advance

    def play_with_common_rounds(state: State) -> int:
        """Play to the end, reseeding each round so that it has the same chance after every move compared."""
        match, key, current_round = state.match, state.match.seating.state, state.centre.round
        while match.decision != OVER:
            if match.decision >= 0:
                if not ask(state, match.decision, 0):
                    return fault(match, match.seat)
                apply(state, match.decision, 2 if match.decision == REACH else 1)
            match.decision = advance(state)
            if state.centre.round != current_round:
                current_round = state.centre.round
                reseed(match, bits_at(key, current_round))
                restart_clock(state)
        return match.length

    return play_with_common_rounds


class AbroastaCoach(Coach):
    """Abroasta's reaches and slaps in a player's words."""

    choices_per_game = 100

    @functools.cached_property
    def engine(self) -> Routine:
        return self.game.routine("play_with_common_rounds", _rollout_engine)

    def moves(self, state: State) -> list[Move]:
        """Return the distinct moves. A seat that misjudges pile sizes has no slaps to evaluate.

        Rollouts would use the true sizes, which that player cannot tell.
        """
        if state.match.decision == SLAP:
            return [] if state.match.seats[state.match.seat].agent.traits[EYE] else super().moves(state)
        view = look_at_race(state)
        reaches = [(move, pile) for move in each(view.legal) for pile in (LARGEST, SMALLEST)]
        reaches += [] if view.must_move else [(WAIT.move, WAIT.pile)]
        return list(dict.fromkeys(self.move_of(state, [reach]) for reach in reaches))

    def move_of(self, state: State, answers: Sequence[Words]) -> Move:
        """Return the move. Slaps at piles of one size are equal, as are both reaches if one pile takes the rank."""
        if state.match.decision == SLAP:
            return Move(f"slap a pile of {round(state.perceived.looks[answers[0][0]])}", tuple(answers))
        move, pile = answers[0]
        text = "wait" if move == WAIT.move else MOVE_NAMES[move]
        if move > OPEN and how_many(state.centre.wanting[move]) > 1:
            text += f" on the {'largest' if pile == LARGEST else 'smallest'} pile"
        return Move(text, tuple(answers))

    def turn(self, state: State) -> int:
        return state.centre.round

    def turns_left(self, state: State, length: float) -> float:
        return (length - state.centre.round + 0.5) * _TURNS_PER_ROUND * state.rules.decks

    def kind_of_mistake(self, state: State, made: Move, better: Move) -> str:
        mine, other = made.answers[0][0], better.answers[0][0]
        if state.match.decision == SLAP:
            is_larger = state.perceived.looks[mine] > state.perceived.looks[other]
            return f"slapped too {'large' if is_larger else 'small'} a pile"
        if WAIT.move in (mine, other):
            return "waited with a move worth making" if mine == WAIT.move else "reached where waiting was better"
        if mine == other:
            return f"built on the {'largest' if made.answers[0][1] == LARGEST else 'smallest'} pile, not the other"
        if other == FOUR and state.players[state.match.seat].count[CLUB_FOUR]:
            return "kept the 4 of clubs when it could go"
        if OPEN in (mine, other):
            return "opened where building was better" if mine == OPEN else "built where opening was better"
        return f"built with too {'low' if mine < other else 'high'} a rank"

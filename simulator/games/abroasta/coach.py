"""Abroasta for `review`."""

import functools
from collections.abc import Callable, Sequence

from simulator.games.abroasta.decisions import STEPS
from simulator.games.abroasta.engine import look_at_race
from simulator.games.abroasta.ranks import FOUR, MOVE_NAMES, OPEN
from simulator.games.abroasta.state import CLUB_FOUR, EYE, REACH, SLAP, State
from simulator.games.abroasta.timeline import restart_clock
from simulator.games.abroasta.view import LARGEST, SMALLEST, WAIT
from simulator.games.coaching import Coach, Move, Words
from simulator.games.game import Game
from simulator.jit.compiling import Routine
from simulator.kernel.bits import each, how_many
from simulator.kernel.chance import bits_at
from simulator.kernel.match import OVER, fault, reseed

_TURNS_A_ROUND = 110  # for each deck


def _playing_in_step() -> Callable[[State], int]:
    ask, apply, advance = STEPS.ask, STEPS.apply, STEPS.advance

    def play_in_step(state: State) -> int:
        """Each later round has chance of its own, so it goes the same way after every move that is tried."""
        match, key, in_step = state.match, state.match.seating.state, state.centre.round
        while match.decision != OVER:
            if match.decision >= 0:
                if not ask(state, match.decision, 0):
                    return fault(match, match.seat)
                apply(state, match.decision, 2 if match.decision == REACH else 1)
            match.decision = advance(state)
            if state.centre.round != in_step:
                in_step = state.centre.round
                reseed(match, bits_at(key, in_step))
                restart_clock(state)
        return match.length

    return play_in_step


class AbroastaCoach(Coach):
    game: Game
    choices_per_game = 100

    @functools.cached_property
    def engine(self) -> Routine:
        return self.game.routine("play_in_step", _playing_in_step)

    def moves(self, state: State) -> list[Move]:
        """A slap by a poor eye is not judged, since imagined games would go by sizes that the player cannot tell."""
        if state.match.decision == SLAP:
            return [] if state.match.seats[state.match.seat].agent.traits[EYE] else super().moves(state)
        view = look_at_race(state)
        reaches = [(move, pile) for move in each(view.legal) for pile in (LARGEST, SMALLEST)]
        reaches += [] if view.must_move else [(WAIT.move, WAIT.pile)]
        return list(dict.fromkeys(self.move_of(state, [reach]) for reach in reaches))

    def move_of(self, state: State, answers: Sequence[Words]) -> Move:
        """Piles of one size count as one, and so do both reaches for a rank that only one pile takes."""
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
        return (length - state.centre.round + 0.5) * _TURNS_A_ROUND * state.rules.decks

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

"""An independent solver of endgames: minimax over explicit sets of arrangements, with the referee's rules."""

import functools
from collections import Counter, defaultdict
from typing import NamedTuple

from tests.games.shiesta.referee import Referee, Seat


class World(NamedTuple):
    """One arrangement. `seats` has each seat's hand, face-up row and face-down row. `mover` is None at the end."""

    seats: tuple
    pile: tuple
    stock: tuple = ()
    mover: int | None = 0
    step: int = 1
    out: tuple = ()
    turned: tuple = ()  # the face-down card that the last turn showed

    def seen_by(self, viewer):
        seats = [(hand if n == viewer else len(hand), up, len(down)) for n, (hand, up, down) in enumerate(self.seats)]
        return self._replace(seats=tuple(seats), pile=self.pile[-1:], stock=len(self.stock))


class Solver:
    """It proves results for seat 0. `after_lay` may change the seats, as a custom rule does."""

    def __init__(self, rules, by, after_lay=None):
        self.referee, self.by, self.after_lay = Referee(rules, 1, [], set()), by, after_lay
        self.successors, self.forces = functools.cache(self.successors), functools.cache(self.forces)

    def seated(self, world):
        referee = self.referee
        referee.seats = [Seat(*map(list, zones)) for zones in world.seats]
        referee.pile, referee.out = list(world.pile), list(world.out)
        referee.stock, referee.step, referee.turns, referee.is_decided = Counter(world.stock), world.step, 9, False
        return referee

    def successors(self, world):
        """The world after each move, or under None after the move that the rules force."""
        found = {}
        for move in self.seated(world).choices(world.mover) or [None]:
            referee, stock = self.seated(world), iter(world.stock)
            mover = referee.turn(world.mover, move, stock)
            if self.after_lay and move and move[1] and mover is not None:
                self.after_lay(referee, world.mover, move[0])
            seats = tuple((tuple(sorted(s.hand)), tuple(sorted(s.face_up)), tuple(s.face_down)) for s in referee.seats)
            hand, face_up, face_down = world.seats[world.mover]
            pile, turned = tuple(referee.pile), () if hand or face_up else face_down[:1]
            found[move] = World(seats, pile, tuple(stock), mover, referee.step, tuple(referee.out), turned)
        return found

    def result(self, world):
        """ "win", "loss", "neither", or None while it is open."""
        if self.by == "win":
            return ("win" if world.out[0] == 0 else "loss") if world.out else None
        if 0 in world.out:
            return "win"
        if world.mover is not None:
            return None
        mine, *others = (sum(map(len, zones)) for zones in world.seats)
        return "win" if mine < max(others) else "loss" if mine > max(others) else "neither"

    def forces(self, worlds, prover, turns):
        """Whether a prover who cannot tell these worlds apart forces seat 0's win, or as a rival its loss."""
        some = next(iter(worlds))
        if (result := self.result(some)) or not turns:
            return result == ("loss" if prover else "win")
        if some.mover == prover:
            return any(self.forces_after(worlds, move, prover, turns) for move in self.successors(some))
        following = ((move, after) for world in worlds for move, after in self.successors(world).items())
        return self.forces_all(following, prover, turns - 1)

    def forces_after(self, worlds, move, prover, turns):
        return self.forces_all(((move, self.successors(world)[move]) for world in worlds), prover, turns - 1)

    def forces_all(self, following, prover, turns):
        alike = defaultdict(set)
        for move, world in following:
            alike[move, world.seen_by(prover)].add(world)
        return all(self.forces(frozenset(each), prover, turns) for each in alike.values())

    def proves(self, worlds, move, result, turns):
        """Whether a move wins by one plan in all the worlds, or in each of them a rival forces its loss."""
        if result == "win":
            return self.forces_after(worlds, move, 0, turns)
        rivals = range(1, len(worlds[0].seats))
        return all(any(self.forces_after([world], move, rival, turns) for rival in rivals) for world in worlds)

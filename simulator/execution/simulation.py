"""A game state with its entrants in place, on which one thread plays deals."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from simulator.execution.driver import BALANCED, draw_seating, first_rotation, play_deals, play_deals_at
from simulator.execution.jobs import Lineup
from simulator.execution.specialising import Specialisation, is_cached, specialisation_of, specialised
from simulator.games.agents import Agents
from simulator.games.game import new_state
from simulator.games.hooks.machine_code import install_hooks
from simulator.games.listeners import watch
from simulator.jit.calls import Callback
from simulator.jit.linking import Linked
from simulator.kernel.chance import bits_at, key_of
from simulator.kernel.match import MAX_ENTRANTS, MAX_PLAYERS, Event, Match, start_streams
from simulator.kernel.states import allocate_buffers
from simulator.statistics.tally import Rows

_SKIPS = [name for name in vars(Match) if name.startswith("skips_")]


class Fault(Exception):
    """A game was aborted by the strategy in `seat`, by a rule file if that is A_HOOK, or by the engine if NOBODY.

    `order` gives the entrant in each seat.
    """

    def __init__(self, deal: int, order: list[int], seat: int) -> None:
        super().__init__(deal, order, seat)
        self.deal, self.order, self.seat = deal, order, seat


class Simulation:
    """Plays the deals of one line-up on one thread. Making one compiles whatever the line-up needs.

    Attributes:
        reuses_rows: Whether each call of `play` may overwrite the rows that the one before returned.
    """

    def __init__(self, lineup: Lineup) -> None:
        self.lineup = lineup
        self.state = new_state(lineup.game, lineup.config)
        self.hooks = install_hooks(lineup.config.custom, self.state)
        self.watcher: Callback | None = None
        self.agents = Agents(lineup.game, lineup.config, self.state, lineup.entrants, lineup.in_python)
        match, agents = self.state.match, [each.agent for each in self.state.match.entrants[: len(lineup.entrants)]]
        allocate_buffers(self.state, max(agent.memory_size for agent in agents))
        match.is_counted, match.is_observed = lineup.counts_events, any(agent.observer for agent in agents)
        match.listener = lineup.game.listener_code.address if match.is_counted or match.is_observed else 0
        self._engine = lineup.game.engine_code.address
        self._play_deals = play_deals()
        self.reuses_rows = False
        self._buffer = Rows.blank(0, lineup.config.players)
        self._specialised: Linked | None = None
        self._specialise_from = lineup.specialise_from
        if lineup.specialise_from is not None and is_cached(self._own):
            self._specialise(self._own)
            self._specialise_from = None
        elif lineup.specialise_from is not None and lineup.varies_with_size:
            self._specialise(self._own.for_any_lineup(lineup.varies_with_size))
        self._specialise_for(1)

    @cached_property
    def _own(self) -> Specialisation:
        """The specialisation for this table alone."""
        lineup = self.lineup
        return specialisation_of(lineup.game, lineup.config, self.state.match, self.agents.routines, self.hooks)

    def skip_unread(self) -> None:
        """Let general code, like specialised code, stop keeping what no strategy or hook reads.

        After this only the rows of its games may be looked at, and not the state.
        """
        image = Match.from_buffer_copy(self._own.image)
        for name in _SKIPS:
            setattr(self.state.match, name, getattr(image, name))

    def _specialise_for(self, deal: int) -> None:
        if self._specialise_from is not None and deal >= self._specialise_from:
            self._specialise(replace(self._own, varies=self.lineup.varies))
            self._specialise_from = None

    def _specialise(self, specialisation: Specialisation) -> None:
        self._specialised = specialised(specialisation)
        play_deals_at()

    def watch(self, on_event: Callable[[Any, Event], None]) -> None:
        """Show every event, with the state as it then is, to `on_event`. Clearing `match.watcher` ends that."""
        self.watcher = watch(self.state, self.lineup.game.listener_code, on_event)

    def play(self, first_deal: int, deals: int, with_details: bool = False) -> Rows:
        """Return the rows of these deals, counted from 1, or raise a Fault."""
        lineup, match = self.lineup, self.state.match
        rows = self._blank_rows(deals * lineup.games_per_deal, with_details)
        numbers = self._engine, key_of(lineup.seed), first_deal, lineup.seating, len(lineup.entrants)
        arguments = *numbers, _in_order(), rows.seated, rows.scores, rows.outcomes, rows.details
        self._specialise_for(first_deal)
        if self._specialised and not self.watcher:
            played = play_deals_at()(self._specialised.address, match, arguments)
        else:
            played = self._play_deals(match, *arguments)
        if self.watcher and self.watcher.error:
            raise self.watcher.error
        if played < len(rows):
            raise Fault(first_deal + played // lineup.games_per_deal, rows.seated[played].tolist(), match.at_fault)
        return rows

    def _blank_rows(self, games: int, with_details: bool) -> Rows:
        """Return rows to fill. Each page of new ones costs a page fault, which slows a fast game by a few percent."""
        if not self.reuses_rows:
            return Rows.blank(games, self.lineup.config.players, with_details)
        if len(self._buffer) < games or with_details != bool(len(self._buffer.details)):
            self._buffer = Rows.blank(games, self.lineup.config.players, with_details)
        return self._buffer.head(games)


def _in_order() -> np.ndarray:
    return np.arange(max(MAX_PLAYERS, MAX_ENTRANTS), dtype=np.int8)


def seating_of(lineup: Lineup, deal: int, game_of_deal: int) -> list[int]:
    """Return the entrant in each seat, without playing. The games of a deal count from 0."""
    players, order = lineup.config.players, _in_order()
    if lineup.seating == BALANCED:
        match = Match(players=players)
        start_streams(match, bits_at(key_of(lineup.seed), deal))
        draw_seating(match, len(lineup.entrants), order)
    return np.roll(order[:players], -first_rotation(lineup.seating, deal, players) - game_of_deal).tolist()

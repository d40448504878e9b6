"""Initialising a Shiesta state with the rules and lookup tables that the engine reads."""

import functools

import numpy as np

from simulator.games.game import TableConfig
from simulator.games.shiesta.ranks import JOKER, NO_RANK, SUITED_RANKS, ranks_named
from simulator.games.shiesta.rules import (
    CHOICES,
    FLAGS,
    FREE_ROLES,
    MARKS,
    NUMBERS,
    OPTIONS,
    ROLES,
    full_deal,
    one_deck,
)
from simulator.games.shiesta.state import SETS_OF_RANKS, Lookups, Rules, State
from simulator.kernel.bits import above, below, each, has, lowest, only


def lay_out(state: State, config: TableConfig) -> None:
    """Write a table config into a fresh state."""
    rules = state.rules
    for name in (*NUMBERS, *FLAGS):
        setattr(rules, name, OPTIONS[name].encode(config.rules[name]))
    for flag, (name, word) in CHOICES.items():
        setattr(rules, flag, config.rules[name] == word)
    _write_deck(rules, config)
    _write_roles(rules, config)
    for top in (NO_RANK, *each(rules.ranks)):
        rules.legal_on[top] = _legal_on(rules, top)
    _write_costs(rules, state.lookups)


def _write_deck(rules: Rules, config: TableConfig) -> None:
    counts = one_deck(config.rules)
    deck = [rank for copy in range(4) for rank, count in counts.items() if copy < count]
    rules.decks, rules.cards, rules.ranks = config.decks, len(deck) * config.decks, sum(map(only, counts))
    rules.hand_dealt = rules.hand_size - (full_deal(config.players, config.rules) > rules.cards)
    rules.fresh_stock[: rules.cards] = deck * config.decks
    for rank, count in counts.items():
        rules.deck.count[rank] = count * config.decks


def _write_roles(rules: Rules, config: TableConfig) -> None:
    named = {name: sum(map(only, ranks_named(config.rules[name]))) for name in (*ROLES, *MARKS)}
    if not any(has(named[role], JOKER) for role in FREE_ROLES):
        named["wild"] |= only(JOKER)
    for name, ranks in named.items():
        setattr(rules, f"{name}_ranks", ranks & rules.ranks)
        setattr(rules, name, lowest(ranks & rules.ranks) if ranks & rules.ranks else NO_RANK)
    rules.free = rules.wild_ranks | rules.glass_ranks | rules.burn_ranks | rules.attack_ranks
    rules.ranked = rules.ranks & ~rules.free
    rules.normal = rules.ranked & ~rules.low_ranks
    rules.reversing = rules.reverse_ranks | (rules.low_ranks if rules.low_reverses else 0)
    rules.with_effect = rules.reversing | rules.attack_ranks | rules.burn_ranks | rules.skip_ranks | rules.again_ranks


def _legal_on(rules: Rules, top: int) -> int:
    if top == NO_RANK or has(rules.wild_ranks, top):
        return rules.ranks
    is_low = has(rules.low_ranks, top)
    ranked = below(rules.ranked, top + (not rules.low_strict)) if is_low else above(rules.ranked, top - rules.equal)
    may_burn = (rules.burn_on_low or not is_low) and not (has(rules.ranked, top) and top > rules.burn_up_to)
    free = rules.free if may_burn else rules.free & ~rules.burn_ranks
    return free | ranked | (rules.low_ranks if rules.low_on_any else 0)


def _write_costs(rules: Rules, lookups: Lookups) -> None:
    """Write the cheap-first order. Ranks that the deck lacks count as ranked, so costs agree between tables."""
    free = [rank for role in FREE_ROLES for rank in each(getattr(rules, f"{role}_ranks"))]
    cheap_first = (*(rank for rank in SUITED_RANKS if rank not in free), *free)
    for place, rank in enumerate(cheap_first):
        rules.cost[rank] = place
    np.frombuffer(lookups.cheapest, np.int8)[:] = _first_of_each_set(cheap_first)
    np.frombuffer(lookups.dearest, np.int8)[:] = _first_of_each_set(cheap_first[::-1])


@functools.lru_cache(maxsize=64)
def _first_of_each_set(order: tuple[int, ...]) -> np.ndarray:
    sets = np.arange(SETS_OF_RANKS) << SUITED_RANKS[0]
    first = np.zeros(SETS_OF_RANKS, np.int8)
    for rank in reversed(order):
        first[sets & 1 << rank != 0] = rank
    return first

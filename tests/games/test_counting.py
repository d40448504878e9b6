"""The engine's counts, against counts made in plain Python from the replay of the same game."""

from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import simulator
from simulator.commands.common.options import SetupOptions
from simulator.commands.common.setup import Setup, Sources, fill_seats
from simulator.commands.replay.recording import replay_seated
from simulator.execution.driver import AS_GIVEN
from simulator.execution.jobs import Lineup
from simulator.execution.simulation import Simulation
from simulator.statistics.tally import PLACE
from tests.helpers import examples

SWITCHES = ("play_out", "voluntary_pickup", "stock_try", "four_burns", "face_up_pickup", "hand_with_face_up")
SEEDS = st.integers(0, 10**6)


def lineup_of(game, strategies, counts_events=True, **options):
    setup = Setup.read(game, strategies, SetupOptions.read(**options), Sources())
    config = setup.config()
    seated = fill_seats(setup.entrants, config.players)
    return Lineup(setup.game, config, seated, AS_GIVEN, setup.seed, counts_events=counts_events)


def counted_by_engine(lineup):
    details = Simulation(lineup).play(1, 1, with_details=True).details[0].tolist()
    names = list(enumerate(lineup.game.counters))
    counts = {(name, seat): own[at] for seat, own in enumerate(details, 1) for at, name in names}
    return +Counter(counts), [own[PLACE] for own in details]


def alone_at(end, values):
    seats = [seat for seat, value in values.items() if value == end(values.values())]
    return seats[0] if len(seats) == 1 else None


def count_lead_changes(counts, leaders):
    leaders = [seat for seat in leaders if seat]
    counts.update(("lead_changes", now) for before, now in pairwise(leaders) if now != before)


def counted_from_shiesta(replay):
    counts, held, leaders, were_last, stock = Counter(), {}, [], set(), 52 * replay.decks
    for move in replay.moves:
        event, seat = move["event"], move["seat"]
        cards = sum(len(move[zone]) for zone in ("hand", "face_up", "face_down"))
        picks_up = event in ("picked_up", "chose_to_pick_up", "failed_blind", "failed_from_stock")
        takes = picks_up or event == "attacked"
        held[seat] = cards + move["pile_size"] * takes
        stock -= cards if event == "dealt" else event == "drew" or event.endswith("from_stock")
        if event.startswith("laid"):
            layer = seat
        counts["pick_ups", seat] += picks_up
        counts["cards_picked_up", seat] += move["pile_size"] * picks_up
        counts["burns", seat] += event == "burned"
        counts["blind_failures", seat] += event == "failed_blind"
        if event == "attacked":
            counts["attacks", layer] += 1
        if takes and not stock:
            leaders.append(alone_at(min, held))
            were_last |= {seat} & {alone_at(max, held)}
    first_out = [move["seat"] for move in replay.moves if move["event"] == "went_out"][:1]
    count_lead_changes(counts, leaders + first_out)
    counts.update(("comebacks", seat) for seat in first_out if seat in were_last)
    return +counts


def choices_in(specs, **table):
    state, counts = simulator.new_game("shiesta", **table), Counter()
    while not state.is_over:
        counts["choices", state.seat + 1] += state.decision == "lay" and len(state.legal_moves()) > 1
        state.apply(state.ask(specs[min(state.seat, len(specs) - 1)]))
    return +counts


@pytest.mark.slow
@examples(25)
@given(SEEDS, st.integers(2, 5), st.sets(st.sampled_from(SWITCHES)), st.sampled_from([3, 5]))
def test_shiestas_counts_are_those_of_its_replay(seed, players, switches, hand_size):
    rules = dict.fromkeys(switches, True) | {"max_turns": 250, "hand_size": hand_size}
    table, specs = {"players": players, "rules": rules, "seed": seed}, ["random", "saver"]
    lineup = lineup_of("shiesta", specs, **table)
    replay, (counts, places) = replay_seated(lineup, 1, 1), counted_by_engine(lineup)
    assert counts == counted_from_shiesta(replay) + choices_in(specs, **table)
    gone_out = [move["seat"] for move in replay.moves if move["event"] == "went_out"]
    assert places == [gone_out.index(seat) + 1 if seat in gone_out else 0 for seat in range(1, players + 1)]


@examples(15)
@given(SEEDS, st.integers(2, 5), st.sampled_from([0, 10]))
def test_abroastas_counts_are_those_of_its_replay(seed, players, penalty):
    lineup = lineup_of("abroasta", ["tactician", "random"], players=players, rules={"penalty": penalty}, seed=seed)
    replay = replay_seated(lineup, 1, 1)
    names = {"missed": "misses", "waited": "waits", "finished": "finishes", "too_late": "lost_slaps"}
    counts = Counter((names[move["event"]], move["seat"]) for move in replay.moves if move["event"] in names)
    counts.update(("penalties", move["seat"]) for move in replay.moves if "4 of clubs" in move["text"])
    totals = [
        {move["seat"]: int(move["text"].split()[-1]) for move in moves if move["event"] == "scored"}
        for moves in replay.rounds().values()
    ]
    count_lead_changes(counts, [alone_at(min, each) for each in totals])
    if len(replay.winners) == 1 and replay.winners[0] in [alone_at(max, each) for each in totals]:
        counts["comebacks", replay.winners[0]] += 1
    assert counted_by_engine(lineup)[0] == counts


def test_counting_changes_no_game_and_every_counter_counts():
    for game, specs in (("shiesta", ["random", "saver"]), ("abroasta", ["tactician", "random"])):
        lineups = [lineup_of(game, specs, counts, players=4, seed=1) for counts in (True, False)]
        counted, plain = (Simulation(each).play(1, 500, with_details=True) for each in lineups)
        assert np.array_equal(counted.outcomes, plain.outcomes)
        assert np.array_equal(counted.scores, plain.scores)
        assert counted.details[:, :, : len(lineups[0].game.counters)].any(axis=(0, 1)).all()
        assert not plain.details[:, :, :PLACE].any()

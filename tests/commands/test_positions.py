"""Typed positions: every real one is read back as it was, and one that the rules cannot reach is refused."""

import shlex
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from simulator.commands.advise.evaluator import DecisionPoint, Evaluator
from simulator.commands.advise.session import Session
from simulator.envs.stepping import DETERMINIZE, step_routine
from simulator.errors import BadInput
from simulator.execution.driver import AS_GIVEN
from simulator.execution.jobs import Lineup
from simulator.games.shiesta import GAME, Rank
from simulator.games.shiesta.engine import LAY, look_at_turn
from simulator.games.shiesta.events import EventKind
from simulator.games.shiesta.narration import UNKNOWN, ranks_of, write_cards
from simulator.games.specs import read_spec
from simulator.games.table_config import read_config
from simulator.kernel.match import reseed
from simulator.kernel.states import snapshot
from tests.games.shiesta.mixtures import mixtures
from tests.helpers import cli, cli_json, examples

COACH = GAME.coach()
ME, OTHER = '--me "4 9 K / 2 10 A / ?3"', '--other "?3 / 5 6 8 / ?3"'
DEALT = f"{ME} {OTHER} --preset karma"


@st.composite
def sessions(draw):
    """A game of random players that has just been dealt, under a preset or any mixture of rules."""
    preset = draw(st.sampled_from([None, "shiesta", *GAME.presets])) if draw(st.booleans()) else None
    players, rules = draw(st.integers(2, 7)), {"max_turns": 150} if preset else draw(mixtures)
    try:
        config = read_config(GAME, players, draw(st.sampled_from([None, None, 2])), rules, preset)
    except BadInput:
        assume(False)
    entrants = (read_spec(GAME, "random", Path()),) * players
    return Session(COACH, Lineup(GAME, config, entrants, AS_GIVEN, draw(st.integers(0, 10**6))))


def decisions_of(session):
    """The state at each decision of one game."""
    session.deal(1, range(session.match.players))
    while not session.is_over:
        yield session.state
        session.let_play()


def options_in(text):
    typed = {"other": []}
    for name, *value in map(shlex.split, f" {text}".split(" --")[1:]):
        typed[name] = [*typed[name], *value] if name == "other" else value[0] if value else True
    return typed


def read(text, **table):
    typed = options_in(text)
    return COACH.read_position(read_config(GAME, 1 + len(typed["other"]), None, table, None), typed)


def all_that_is_known(state):
    view, centre, seats = look_at_turn(state), state.centre, range(state.match.players)
    by_seat = [(view.hand_size(seat), view.face_down_size(seat)) for seat in seats]
    for rank in Rank:
        by_seat += [(view.seen(seat, rank), view.face_up(seat, rank), view.ruled_out(seat, rank)) for seat in seats]
        by_seat += [view.copies(rank), view.in_pile(rank), view.run(rank), view.gone(rank), view.unseen(rank)]
    place = view.seat, view.turn, view.direction, view.after(view.seat), view.before(view.seat), view.still_in
    return by_seat, place, view.legal, view.top, view.stock_size, centre.run_of_top * (view.top > 0)


@pytest.mark.slow
@examples(25)
@given(sessions())
def test_a_real_position_is_read_back_with_the_same_view_and_the_same_imagined_games(session):
    lineup = session.simulation.lineup
    evaluator, order = Evaluator(COACH, lineup, "win"), range(lineup.config.players)
    for number, real in enumerate(decisions_of(session)):
        text = COACH.position(real)
        typed = COACH.read_position(lineup.config, options_in(text))
        assert COACH.position(typed) == text
        if COACH.turn(real) <= 1 or number % 5 == 0:
            moves = COACH.moves(real)
            assert COACH.moves(typed) == moves, text
            assert real.match.decision != LAY or all_that_is_known(typed) == all_that_is_known(real), text
            first, second = (
                evaluator.compare(DecisionPoint(state, moves[:2], order), number, 2) for state in (real, typed)
            )
            for name in ("wins", "losses", "lengths"):
                assert getattr(first, name).tolist() == getattr(second, name).tolist(), text


@pytest.mark.slow
@examples(40)
@given(sessions(), st.randoms(use_true_random=True))
def test_no_real_position_is_refused_however_little_of_it_is_remembered(session, random):
    laid, lays = [], (EventKind.LAID, EventKind.LAID_BLIND, EventKind.LAID_FROM_STOCK)
    session.simulation.watch(lambda _, event: laid.extend([event.what] * event.amount * (event.kind in lays)))
    for real in decisions_of(session):
        pile = laid[len(laid) - len(ranks_of(real.centre.pile)) :]
        assert sorted(pile) == ranks_of(real.centre.pile)
        top = max((place for place, rank in enumerate(pile) if rank == real.centre.top), default=0)
        forgotten = random.choice([0, 0, 0.3, 1])
        pile[:top] = [UNKNOWN if random.random() < forgotten else rank for rank in pile[:top]]
        gone = [rank for rank in ranks_of(real.centre.gone) if random.random() >= forgotten]
        typed = options_in(COACH.position(real)) | {"pile": write_cards(pile), "gone": write_cards(gone)}
        typed = {name: value for name, value in typed.items() if name not in ("turn", "seen", "seat")}
        state = COACH.read_position(session.simulation.lineup.config, typed)
        assert (state.centre.top, state.centre.stock_size) == (real.centre.top, real.centre.stock_size)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (f'--me "/ 2 10 A / ?3" {OTHER} --stock 10', "--me has no cards in hand, but while the stock lasts"),
        (f"{ME} {OTHER} --stock 10", "--me has 3 cards in hand, but while the stock lasts every player draws up to 5"),
        (f'{DEALT} --other "?2 / 7 7 7 / ?3" --stock 1', "--other number 2 has 2 cards in hand"),
        (f'{DEALT} --other "/ /" --stock 1', "--other number 2 has no cards in hand"),
        (f'{ME} --other "?3 / 5 6 / ?3" --preset karma --stock 1', "2 cards face up and 3 face down"),
        (f'{ME} --other "?3 / 5 / ?2"', "none is turned before the face-up row is empty"),
        (f'{ME} {OTHER} --pile "10 5"', "the burn card"),
        (f'{ME} {OTHER} --pile "4 3 5"', "the attack card"),
        (f'{ME} {OTHER} --pile "Q 5"', "does not go on Q"),
        (f'{ME} {OTHER} --pile "7 Q"', "does not go on 7"),
        (f'{DEALT} --pile "?2 J J J J"', "would have burnt it"),
        (f'{DEALT} --pile "J J J J Q"', "would have burnt it"),
        (f'{DEALT} --pile "J J 3 J J 3" --rule glass=3 --rule four_through_glass=true', "would have burnt it"),
        (f'{ME} {OTHER} --pile "5 ?"', "Name the top of the pile."),
        (f'{ME} {OTHER} --pile "?2 7" --preset shithead', "below the glass 7"),
        (f'{ME} {OTHER} --pile "?34 5"', "has 53 cards"),
        ('--me 4 --other 5 --pile "?42 6"', "only 41 of the cards not named"),
        (f"{ME} {OTHER} --rule burn=none", "these rules never burn a pile"),
        ('--me "10 10 10 10" --other ?', "nothing that burns a pile"),
        (f'{DEALT} --stock 33 --gone "J"', "nothing that burns a pile"),
        (f"{ME} {OTHER} --swap", "every player has 5 cards in hand"),
        (f"{DEALT} --swap --turn 3", "--turn cannot go with --swap"),
        (f"{DEALT} --turn 1 --pile 5", "--pile cannot go with turn 1"),
        (f"{DEALT} --turn 1 --stock 4", "all the rest: 34 cards"),
        (f"{DEALT} --turn 5001", "from 1 to 5,000"),
        (f"{DEALT} --seat 3", "from 1 to 2"),
        (f"{DEALT} --anticlockwise", "no card of these rules reverses it"),
        (f'{ME} {OTHER} --lacks "9 J"', "the number of an --other, a colon and ranks"),
        (f'{ME} {OTHER} --lacks "2: 9"', "no --other number 2"),
        (f'{ME} {OTHER} --lacks "1 ?4: 9"', "more than the 3 unseen cards"),
        (f'{ME} {OTHER} --lacks "me: 9"', "Your own hand has cards that it is said to lack"),
        (f'{ME} {OTHER} --lacks "1: 2 3 4 5 6 7 8 9 10 J Q K A"', "too few to fill the hands"),
        (f'--me "4 9 K / 2 10 A / 3" {OTHER}', "Write ?3 for 3 face-down cards"),
        ('--me "/ / 1" --other ?', "Write ?1 for 1 face-down card"),
        (f'{ME} --other "3 / 5 6 8 / ?3" --preset karma --stock 4', "write ?3"),
        (f'{ME} --other "12 / 5 6 8 / ?3"', "write ?12"),
    ],
)
def test_a_position_that_the_rules_cannot_reach_is_refused_with_the_cause(options, cause):
    result = cli("advise", "shiesta", *shlex.split(options))
    assert result.exit_code == 2
    assert cause in " ".join(result.stderr.split())


def test_unknown_cards_of_the_pile_are_drawn_afresh_and_never_burn_or_attack():
    """Three are drawn from 41 cards, so an ace comes 12 times in 41. The tolerance is four standard errors."""
    root, drawn = read('--me 4 --other 5 --pile "?3 6"'), Counter()
    for sample in range(2_000):
        state = snapshot(root)
        reseed(state.match, sample)
        step_routine(GAME)(state, DETERMINIZE, 0)
        drawn += Counter(ranks_of(state.centre.pile))
        assert (len(ranks_of(state.centre.pile)), state.centre.top, state.centre.stock_size) == (4, 6, 0)
    assert drawn[3] == drawn[10] == 0
    assert drawn[Rank.ACE] / 2_000 == pytest.approx(12 / 41, abs=4 * 0.5 / 2_000**0.5)


def test_an_unknown_card_parts_a_run():
    state = read('--me 4 --other ? --pile "6 6 ? 6 6"', four_burns=True, equal=True)
    assert look_at_turn(state).run(6) == 2
    assert '--pile "6 6 ? 6 6"' in COACH.position(state)


def test_without_a_turn_it_is_estimated_from_the_cards():
    seats = '--me "4 4 9 K K / 2 10 A / ?3" --other "?5 / 5 6 8 / ?3"'
    opening, early, late = read(f"{seats} --stock 30"), read(f"{seats} --stock 20"), read("--me 4 --other ?")
    assert [COACH.turn(each) for each in (opening, early, late)] == [1, 14, 70]
    assert [move.text for move in COACH.moves(opening)] == ["4", "4 4"]
    assert COACH.turn(read("--me 4 --other ? --pile K --turn 9")) == 9


def test_advise_echoes_the_position_that_it_understood():
    options = ["--me", "k,4 9h/A t 2/???", *shlex.split(OTHER), "--pile", "?6 5", "--games", 5]
    options += ["--against", "saver", "--afterwards", "saver"]
    document, printed = cli_json("advise", "shiesta", *options), cli("advise", "shiesta", *options).stdout
    assert (document["position"], document["turn"]) == (f'{ME} {OTHER} --pile "?6 5" --turn 48', 48)
    assert document["position"] in printed
    assert "7 cards (the top is 5), the stock is empty, and 27 cards have left" in " ".join(printed.split())

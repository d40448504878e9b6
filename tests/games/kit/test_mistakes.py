"""A mistake in a game's file gets a short message with the user's line, before anything is compiled."""

import pytest

import simulator
from tests.games.kit.playing import EXAMPLES, Plain, write_game
from tests.helpers import cli, write


def refusal(file, *words):
    result = cli("run", file, "--no-save", *words)
    assert result.exit_code == 2
    assert len(result.stderr.splitlines()) <= 6
    return " ".join(result.stderr.split())


def in_apply(line):
    return f"def apply(self, seat, move):\n    {line}  # here"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (in_apply("self.move(move, self.pile, self.stock)"), "is not in pile, which holds []"),
        (in_apply("self.move(move, self.hand, self.pile)"), "say whose, as in hand[seat]"),
        (in_apply("move in self.hand"), "say whose, as in hand[seat]"),
        (in_apply("self.hnad[seat]"), "has no attribute 'hnad'"),
        (in_apply("self.hand[seat].append(move)"), "has no attribute 'append'"),
        (in_apply("self.pile.top"), "there is nothing at that position"),
        (in_apply("self.hand[4]"), "there is nothing at that position"),
        (in_apply("self.trump = 2"), "Declare it in the class, as trump = Counter()"),
        (in_apply("self.pile = []"), "pile is a zone"),
        (in_apply("self.players = 2"), "players is fixed for a table"),
        ("size: int = 1\n" + in_apply("self.size += 1"), "size is fixed for a table"),
        ("won = Counter(per_seat=True)\n" + in_apply("self.won = 0"), "are set one by one"),
        ("last = Counter()\n" + in_apply("self.last = move"), "cannot be interpreted as an integer"),
        ("last = Counter()\n" + in_apply("self.last = 2**63"), "64 bits"),
        (in_apply("self.finish([1, 2])"), "one score for each seat"),
        (in_apply("self.finish([0.5] * 4)"), "cannot be interpreted as an integer"),
        (in_apply("self.finish([5000] * 4)"), "a score is out of range"),
        (in_apply("self.shuffle(self.hand[0])"), "ordered=True"),
        (in_apply("self.reveal_all(self.stock, to=4)"), "no such seat"),
        (in_apply("self.draw(self.stock, self.pile, at=3)"), "no such position"),
        (in_apply("card_of(0, SPADES)"), "a card has a rank from 1 to 14"),
        (in_apply("self.deal_out(self.pile, 4)"), "To fill one zone, use draw"),
        (in_apply("PASS(1)"), "the parts that its kind declares"),
        ("def deal(self):\n    self.deal_out(self.hand, 14)  # here", "too few cards"),
        ("def apply(self, seat, move):  # here\n    self.next_seat = 4", "next_seat is no seat"),
        ("def moves(self, seat):  # here\n    return [1, 2]", "must return a list of cards or other moves"),
        ("def moves(self, seat):  # here\n    pass", "and returned None"),
        ("def moves(self, seat):  # here\n    return []", "no seat has a move"),
        ("def moves(self, seat):  # here\n    return [card_of(14, 0)]", "a card that the deck does not have"),
        ("def moves(self, seat):  # here\n    return [move_kind('late')]", "late is no move of this game"),
        ("def moves(self, seat):  # here\n    return [self.draw(self.stock, self.hand[seat])]", "changed the game"),
        ("def moves(self, seat):  # here\n    return self.stock[:1]", "give away cards that it cannot see"),
        ('waste = Zone(seen_by="me")  # here', '"nobody", "owner" or "all"'),
        ('waste = Zone(seen_by="owner")  # here', "per_seat=True has an owner"),
        ("deck = Deck(range(1, 15))  # here", "the rank 1 or the rank 14"),
        ("deck = Deck(jokers=5)  # here", "from 0 to 4"),
        ("won = Counter(per_seat=True, size=3)  # here", "not both"),
        ("BID = move_kind('bid', 'number')  # here", "number=range("),
        ("BID = move_kind('bid', 'amount')  # here", "Unknown part 'amount'"),
    ],
)
def test_a_mistake_is_shown_on_its_line(body, cause):
    message = refusal(write_game(body))
    assert cause in message
    assert "game.py, line " in message
    assert "# here" in message


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("players = range(1, 5)", "players is a number from 2 to 16"),
        ("players = range(2, 10**12)", "players is a number from 2 to 16"),
        ("decks = 17", "decks is a number from 1 to 16"),
        ("deck = Zone()", "deck has a meaning in every game"),
        ("draw = Zone()", "draw has a meaning in every game"),
        ("scores = Counter(per_seat=True)", "scores has a meaning in every game"),
        ("scores = range(10**6)", "within 50,000 of 0"),
        ("stock = Zone()", "stock is one ordered zone"),
        ("waste = Zone", "needs parentheses"),
        ("trump: int", "trump has no value"),
        ("style: str = 'fast'", "The default of style"),
        ("size = Whole(low=1, high=3, default=4)", "size cannot be 4"),
        ("presets = {'a': Preset({'size': 1}, '')}", "Unknown rule 'size'"),
        ("def __init__(self):\n    self.x = 1", "A game has no __init__"),
        ("def moves(self):\n    return []", "It needs the method moves(self, seat)"),
        ("BIG = move_kind('big', 'card', number=range(100))", "the limit is 2,048"),
        (
            "log = []\ndef deal(self):\n    self.log.append(1)\n    self.deal_out(self.hand)",
            "from one game to the next",
        ),
    ],
)
def test_a_wrong_declaration_is_refused(body, cause):
    assert cause in refusal(write_game(body))


def test_chance_that_no_seed_fixes_is_refused():
    assert "Use self.random_below(n)" in refusal(write_game("def deal(self):\n    random.random()", "import random"))


def test_a_file_must_hold_one_game():
    assert "There is no file" in refusal("absent.py")
    assert "holds no game" in refusal(write("empty.py", "x = 1\n"))
    assert "syntax error" in refusal(write("broken.py", "class\n"))
    assert "Give each game its own file" in refusal(write_game(before="class Other(CardGame): pass"))
    assert "Did you mean the file game.py?" in refusal("game")


def test_a_name_of_the_kit_that_was_not_imported_is_pointed_out():
    assert "from simulator.games.kit import CardGame" in refusal(write("bare.py", "class Bare(CardGame): pass\n"))
    assert "import" not in refusal(write("bare.py", "class Bare(Crad): pass\n"))


def picking(line, zone="", first=0):
    """Write a game in which a seat chooses one of three face-down cards by a number, and this line acts on it."""
    return write_game(
        f"""
        down = Zone(per_seat=True{zone})
        def deal(self):
            self.deal_out(self.down, 3)
        def moves(self, seat):
            return [PICK({first} + number) for number in range(3)]
        def apply(self, seat, move):
            down = self.down[self.after(seat)]
            {line}
            self.finish([0] * self.players)
        """,
        before='PICK = move_kind("pick", number=range(4))',
    )


@pytest.mark.parametrize(
    ("line", "first"),
    [
        ("self.move_at(move.number, down, self.pile)", 0),
        ("self.move(list(down)[move.number - 1], down, self.hand[seat])", 1),
        ("self.reveal_at(move.number, down, to=seat)", 0),
    ],
)
def test_a_face_down_card_cannot_be_chosen_by_its_place_in_sorted_order(line, first):
    assert "Declare down with ordered=True" in refusal(picking(line, first=first))


@pytest.mark.parametrize(
    ("line", "zone"),
    [
        ("self.move_at(move.number, down, self.pile)", ", ordered=True"),
        ("self.move_at(move.number, down, self.pile)", ', seen_by="all"'),
        ("self.draw(down, self.pile)", ""),
        ("self.draw(down, self.pile, move.number)", ""),
        ("self.move_at(0, down, self.pile)", ""),
    ],
)
def test_a_choice_by_number_that_tells_nothing_is_allowed(line, zone):
    game = Plain(picking(line, zone))
    game.config.custom.refuse_if_broken(game.config)
    game.apply(game.moves()[1])
    assert len(game.table.pile) == 1


def test_a_strategy_cannot_take_the_name_of_a_built_in_one():
    assert "has the strategy mcts already" in refusal(write_game(before="mcts = strategy(lambda view: PASS)"))


def test_a_table_that_the_game_does_not_declare_is_refused():
    assert "2 or 4 players, not 3" in refusal(write_game("players = 2, 4"), "--players", 3)
    assert "1 deck, not 2. Its class may allow others" in refusal(write_game(), "--decks", 2)


@pytest.mark.slow
def test_the_length_of_all_hands_is_not_taken_for_that_of_one():
    write("mine.py", "from simulator.games.kit import *\nmine = strategy(lambda view: view.moves[-len(view.hand)])\n")
    assert "len(view.hand[view.seat])" in refusal(EXAMPLES / "hearts.py", "-s", "mine.py")


def test_its_strategies_play_no_other_game():
    cli("new", EXAMPLES / "hearts.py", "mine.py")
    with pytest.raises(simulator.BadInput, match=r"mine\.py plays games in one file, not shiesta"):
        simulator.run("shiesta", "mine.py")


def test_advise_says_that_it_takes_no_position():
    with pytest.raises(simulator.BadInput, match=r"cardsim review .*hearts\.py"):
        simulator.advise(EXAMPLES / "hearts.py", me="2")

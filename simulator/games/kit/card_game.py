"""`CardGame`, the class from which a game in one file derives, and the reading of what such a class declares."""

import inspect
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from inspect import Parameter
from typing import Any

from simulator.errors import BadInput, located, quoted
from simulator.games.game import Preset
from simulator.games.kit.declarations import Counter, Deck, Zone
from simulator.games.kit.layout import Layout, interned
from simulator.games.kit.moves import KINDS, MAX_SEATS, PASS, Move
from simulator.games.kit.table import Table, View
from simulator.inputs.options import Option, Whole, read_options
from simulator.kernel.match import MAX_DECKS
from simulator.strategies.strategy import option_for

MAX_ZONES = MAX_COUNTERS = 32
MAX_ACTIONS = 2_048
MAX_SCORE = 50_000

RULE_METHODS = {"deal": "self", "moves": "self, seat", "apply": "self, seat, move"}
_SETTINGS = ("players", "decks", "deck", "scores", "highest_wins", "losses_matter", "max_turns", "presets")
_TAKEN = {*dir(Table), *dir(View), *RULE_METHODS, *_SETTINGS, "seat", "unseen", "preset", "custom"}
_MAX_TURNS = Whole(low=1, high=1_000_000, default=None)


class CardGame(Table):
    """The base class of a game in one file. docs/reference/kit.md describes all that a subclass may declare and use.

    A subclass declares zones, counters and rule options as class attributes, and gives `deal`, `moves` and `apply`.

    Attributes:
        players: The number of players, or all that are possible. In a method it is the number at this table.
        decks: The number of decks, or all that are possible, the usual one first. In a method it is this table's.
        deck: The cards of one deck.
        stock: The zone in which all cards lie, shuffled, before `deal`.
        scores: The range of the possible scores.
        highest_wins: Whether the best score is the highest, and not the lowest.
        losses_matter: Whether players care about not coming last.
        max_turns: The default number of moves after which a game is left unfinished.
        presets: Named sets of rules.
    """

    players: Any = range(2, 7)
    decks: Any = 1
    deck = Deck()
    stock = Zone(ordered=True)
    scores = range(-1_000, 1_001)
    highest_wins = False
    losses_matter = False
    max_turns: Any = 5_000
    presets: Mapping[str, Preset] = {}

    def deal(self) -> None:
        """Set up the game, by moving cards from `self.stock`."""
        raise NotImplementedError

    def moves(self, seat: int) -> Sequence[Move]:
        """Return the legal moves of `seat`, which is passed over if there are none. Change nothing."""
        raise NotImplementedError

    def apply(self, seat: int, move: Move) -> None:
        """Make a legal `move` for `seat`, and whatever follows without a choice. Call `finish` to end the game."""
        raise NotImplementedError


class Declarations:
    """What a subclass of CardGame declares, checked.

    Attributes:
        name: The game's name: that of the class, in lower case.
        members: All that the user wrote in the class and in its bases, by name.
        players: The possible numbers of players.
        decks: The possible numbers of decks, the usual one first.
        rules: The rule options, by name.
    """

    def __init__(self, cls: type[CardGame]) -> None:
        self.cls, self.name = cls, re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", cls.__name__).lower()
        bases = [base for base in reversed(cls.__mro__) if base not in CardGame.__mro__]
        self.members = {name: each for base in bases for name, each in vars(base).items() if not name.startswith("__")}
        self._annotations = {name: each for base in bases for name, each in inspect.get_annotations(base).items()}
        self._check_members()
        self.players = _counts("players", cls.players, range(2, MAX_SEATS + 1))
        self.decks = _counts("decks", cls.decks, range(1, MAX_DECKS + 1))
        own_rules = dict(self._rules())
        meaning = "The number of moves after which a game is left unfinished."
        limit = Whole(low=1, high=_MAX_TURNS.high, default=_MAX_TURNS.read("max_turns", cls.max_turns), meaning=meaning)
        self.rules: dict[str, Option] = {**own_rules, "max_turns": limit}
        self.presets = dict(self._presets())
        self.layout = interned(
            Layout(
                cls.deck,
                tuple(({"stock": cls.stock} | self._of_class(Zone, MAX_ZONES)).items()),
                tuple(self._of_class(Counter, MAX_COUNTERS).items()),
                tuple((name, option.compiled_type) for name, option in own_rules.items()),
                tuple(dict.fromkeys([PASS.code, *self._kinds(bases)])),
                max(self.players),
                max(self.decks),
            )
        )
        if (actions := self.layout.action_count) > MAX_ACTIONS:
            raise BadInput(
                f"Its kinds of move make {actions:,} different moves, and the limit is {MAX_ACTIONS:,}. "
                "Give their parts smaller ranges, or split a move into two decisions."
            )

    def _check_members(self) -> None:
        cls = self.cls
        for name, parameters in RULE_METHODS.items():
            method = self.members.get(name)
            try:
                inspect.signature(method).bind(*parameters.split())  # type: ignore[arg-type]
            except TypeError:
                raise BadInput(f"It needs the method {name}({parameters}).") from None
        if cls.__init__ is not CardGame.__init__:
            raise BadInput(
                "A game has no __init__. Declare each number that it keeps as a Counter, and set it in deal."
            )
        for name, member in self.members.items():
            is_declaration = isinstance(member, Zone | Counter | Option)
            if name in _TAKEN - {*RULE_METHODS, *_SETTINGS} or (name in _TAKEN and is_declaration):
                raise BadInput(f"The name {name} has a meaning in every game. Choose another.")
            if member is Zone or member is Counter:
                raise BadInput(f"{name} needs parentheses, as in {name} = {member.__name__}().")
            if is_declaration and name.startswith("_"):
                raise BadInput(f"The name of a zone, counter or rule cannot start with _, as {name} does.")
        for name in self._annotations.keys() - self.members.keys():
            raise BadInput(f"{name} has no value. Give a rule its default, or declare {name} = Counter().")
        if not isinstance(cls.deck, Deck):
            raise BadInput("deck says which cards there are, as in deck = Deck(ACES_HIGH). They lie in self.stock.")
        if not (isinstance(cls.stock, Zone) and cls.stock.ordered and not cls.stock.per_seat):
            raise BadInput("stock is one ordered zone, as in stock = Zone(ordered=True).")
        if not (isinstance(cls.scores, range) and cls.scores and max(map(abs, self.score_range)) <= MAX_SCORE):
            raise BadInput(
                f"scores is the range of the possible scores, as in scores = range(27), within {MAX_SCORE:,} of 0. "
                "Give a counter or a method another name."
            )
        for name in ("highest_wins", "losses_matter"):
            if not isinstance(getattr(cls, name), bool):
                raise BadInput(f"{name} is True or False, and not {quoted(getattr(cls, name))}.")

    @property
    def score_range(self) -> tuple[int, int]:
        """The lowest and the highest score."""
        low, high = sorted((self.cls.scores[0], self.cls.scores[-1]))
        return low, high

    def _of_class(self, cls: type, limit: int) -> dict[str, Any]:
        found = {name: member for name, member in self.members.items() if isinstance(member, cls)}
        if len(found) > limit:
            raise BadInput(f"It has {len(found)} of {cls.__name__}, and the limit is {limit}.")
        return found

    def _rules(self) -> Iterator[tuple[str, Option]]:
        """Yield the rule options: each `Option`, and each annotated value whose name is not that of a constant."""
        for name, member in self.members.items():
            is_value = name in self._annotations and not isinstance(member, Zone | Counter) and name not in _SETTINGS
            if isinstance(member, Option) or (is_value and not name.isupper()):
                if name != name.lower():
                    raise BadInput(f"A rule's name is in lower case, and {name} is not.")
                annotation = self._annotations.get(name)
                option = option_for(Parameter(name, Parameter.KEYWORD_ONLY, default=member, annotation=annotation))
                option.read(name, option.default)
                yield name, option

    def _presets(self) -> Iterator[tuple[str, Preset]]:
        presets = self.cls.presets
        if not (isinstance(presets, Mapping) and all(isinstance(each, Preset) for each in presets.values())):
            raise BadInput('presets is a dict, as in {"short": Preset({"hand_size": 3}, "A short game.")}.')
        for name, preset in presets.items():
            with located(f"preset {name}"):
                yield name.lower(), Preset(read_options("rule", self.rules, preset.rules.items()), preset.meaning)

    def _kinds(self, bases: Collection[type]) -> Iterator[int]:
        """Yield the codes of the kinds of move that are named in the class, or beside any of its methods."""
        methods = (each for base in bases for each in vars(base).values() if inspect.isfunction(each))
        spaces = [self.members, *{id(each.__globals__): each.__globals__ for each in methods}.values()]
        for value in (value for space in spaces for value in space.values()):
            for move in value if isinstance(value, tuple | list) else [value]:
                if isinstance(move, Move) and move.kind.code in KINDS:
                    yield move.kind.code


def _counts(name: str, given: Any, allowed: range) -> list[int]:
    counts = list(given[: len(allowed) + 1]) if isinstance(given, range | tuple | list) else [given]
    if not counts or not all(type(each) is int and each in allowed for each in counts):
        raise BadInput(
            f"{name} is a number from {allowed[0]} to {allowed[-1]}, or a range or tuple of such, not {quoted(given)}."
        )
    return counts

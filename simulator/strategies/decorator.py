"""The `strategy` decorator of a game."""

from collections.abc import Callable, Mapping, Sequence
from inspect import Parameter, Signature, signature
from types import FunctionType
from typing import Any, Protocol, overload

from simulator.errors import BadInput, quoted, unknown
from simulator.kernel.match import MEMORY_SIZE
from simulator.strategies.bots import as_functions
from simulator.strategies.strategy import OBSERVE, Strategy, parameter_names


class StrategyDecorator(Protocol):
    """A game's decorator, which serves as `@strategy`, as `@strategy(swap=f)` and as `strategy(bot, swap=f)`."""

    @overload
    def __call__(self, main: Callable[..., Any], /, **others: Any) -> Strategy: ...
    @overload
    def __call__(self, /, **others: Any) -> Callable[[Callable[..., Any]], Strategy]: ...


def strategy_for(game_name: str, decision_names: Sequence[str]) -> StrategyDecorator:
    """Return the `strategy` decorator for the game `game_name`.

    It goes above the function for the first of `decision_names`, and takes those for the others by keyword.
    """
    main_name, optional = decision_names[0], [*decision_names[1:], OBSERVE]

    def strategy(main: Any = None, /, *, memory: int = MEMORY_SIZE, **others: Any) -> Any:
        """Make a strategy of a function that takes a view and returns a move, or of a class, instance or method.

        The game's other decisions go by keyword. `observe(view, event)` is told each event that the seat would see,
        and `memory` is the length of `view.memory`.
        """
        for name in others:
            if name not in optional:
                raise unknown("option", name, [*optional, "memory"], f" of @strategy in {game_name}")

        def make(player: Any) -> Strategy:
            given = {main_name: player} | {name: others[name] for name in optional if others.get(name) is not None}
            lenders = {name: part for name, part in given.items() if isinstance(part, Strategy)}
            for name, part in given.items():
                if not callable(part):
                    raise BadInput(f"A strategy's {name} is a function, class or method, but {quoted(part)} is none.")
                if isinstance(part, Strategy):
                    given[name] = part.all_functions.get(name, part.main)
            functions, bots = as_functions(given, optional)
            for name, lender in lenders.items():
                functions[name] = _with_parameters_declared(name, functions, lender)
            observe = functions.pop(OBSERVE, None)
            return Strategy(game_name, functions, observe=observe, memory=memory, bots=bots)

        return make if main is None else make(main)

    keywords = {**dict.fromkeys(optional), "memory": MEMORY_SIZE}
    strategy.__signature__ = Signature(  # type: ignore[attr-defined]
        [
            Parameter(main_name, Parameter.POSITIONAL_ONLY, default=None),
            *(Parameter(name, Parameter.KEYWORD_ONLY, default=value) for name, value in keywords.items()),
        ]
    )
    return strategy


def _with_parameters_declared(decision: str, functions: Mapping[str, Any], lender: Strategy) -> Any:
    """Return a borrowed function, or a copy with the lender's defaults if it takes a parameter that nobody declares."""
    borrowed = functions[decision]
    arguments = (each for function in functions.values() for each in signature(function).parameters.values())
    declared = {each.name.lower() for each in arguments if each.default is not each.empty}
    names = parameter_names(decision, borrowed)
    if declared.issuperset(names):
        return borrowed
    defaults = tuple(lender.parameters[name] for name in names)
    return FunctionType(borrowed.__code__, borrowed.__globals__, borrowed.__name__, defaults, borrowed.__closure__)

"""The axes of a sweep."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from simulator.errors import BadInput, located, unknown
from simulator.experiments.options import Options
from simulator.experiments.setup import SIZES, Setup, is_series
from simulator.games.conditions import preset_name, refuse_foreign_rules
from simulator.games.game import Game
from simulator.games.specs import Entrant
from simulator.inputs.options import Option
from simulator.inputs.text import MAX_CELLS, read_pairs, read_series


def read_axes(options: Options, setup: Setup) -> dict[str, list[Any]]:
    """Each axis that was given, with its values in their JSON types."""
    game, entrants = setup.game, setup.entrants
    given = [(name, options.get(name)) for name in SIZES if is_series(options.get(name))]
    fixed = {name: f"--{name}" for name in (*SIZES, "preset") if options.get(name) is not None}
    fixed |= dict.fromkeys(setup.rules, "--rule")
    for number, entrant in enumerate(entrants, 1):
        fixed |= {f"{number}.{key}": f"-s {entrant.as_typed}" for key in entrant.given}
        fixed |= {key: f"-s {entrant.as_typed}" for key in entrant.given if key in game.traits}
    for name, values in read_pairs("axis", _flattened(options.get("vary")), "equal=true,false"):
        if name in fixed:
            raise BadInput(f"{name} is an axis, but is also fixed by {fixed[name]}. Leave out one of them.")
        if name in dict(given):
            raise BadInput(f"The axis {name} is given twice. List all its values once, as in {name}=a,b,c.")
        given.append((name, values))

    for name, _ in given:
        if (trait := name.partition(".")[2]) in game.traits and trait in dict(given):
            raise BadInput(f"The axis {trait} sets that for the whole table, so {name} cannot be one too.")

    series = {name: read_series(name, values) for name, values in given}
    if (cells := math.prod(map(len, series.values()))) > MAX_CELLS:
        raise BadInput(f"This sweep has {cells:,} cells, and the limit is {MAX_CELLS:,}. Shorten an axis.")
    axes = {}
    for name, values in series.items():
        if name == "preset":
            for value in values:
                setup.sources.preset(game, value)
            axes[name] = list(dict.fromkeys(map(preset_name, values)))
        else:
            option = _option_on_axis(name, game, entrants)
            axes[name] = list(dict.fromkeys(option.read(name, value) for value in values))
    return axes


def _flattened(vary: object) -> object:
    """TOML reads an unquoted 1.reaction as a table within a table."""
    if not isinstance(vary, Mapping):
        return vary
    flat: dict[str, object] = {}
    for key, value in vary.items():
        flat |= (
            {f"{key}.{inner}": each for inner, each in value.items()} if isinstance(value, Mapping) else {key: value}
        )
    return flat


def _option_on_axis(name: str, game: Game, entrants: Sequence[Entrant]) -> Option:
    options: dict[str, Option] = {**SIZES, **game.rules, **game.traits}
    for number, entrant in enumerate(entrants, 1):
        options |= {f"{number}.{key}": option for key, option in entrant.options.items()}
    if name in options:
        return options[name]
    owner, _, key = name.partition(".")
    if key and owner.isdecimal() and owner not in map(str, range(1, len(entrants) + 1)):
        raise BadInput(f"The axis {name} is for strategy {owner}, but only 1 to {len(entrants)} are given with -s.")
    if holders := [axis for axis in options if axis.endswith(f".{name}")]:
        raise BadInput(f"Unknown axis {name!r}: a parameter needs the number of its -s, as in {holders[0]}.")
    with located("Unknown axis"):
        refuse_foreign_rules(game, [name])
    raise unknown("axis", name, [*options, "preset"])


def entrants_at(at: Mapping[str, Any], setup: Setup) -> list[Entrant]:
    """The entrants with the traits and parameters of one cell. Their labels stay the same in all cells."""
    traits = {key: at[key] for key in setup.game.traits if key in at}
    return [
        entrant.with_values(traits | {key: at[f"{number}.{key}"] for key in entrant.options if f"{number}.{key}" in at})
        for number, entrant in enumerate(setup.entrants, 1)
    ]

"""An experiment with axes: reading them, and holding a bundled player to one network along them."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar

from simulator.commands.common.grid import CellT, GridExperiment
from simulator.commands.common.options import AxisOptions
from simulator.commands.common.setup import Setup, is_series
from simulator.errors import BadInput, located, unknown
from simulator.games.bundled import bundled_goals, goal_at, labels_that_change_network, network_names
from simulator.games.specs import Entrant
from simulator.games.table_config import (
    SIZES,
    decks_have_no_effect,
    preset_name,
    refuse_foreign_rules,
    takes_rule_files,
)
from simulator.inputs.options import Choice, Option
from simulator.inputs.text import MAX_CELLS, read_pairs, read_series
from simulator.kernel.match import MAX_DECKS
from simulator.learning.players import Goal
from simulator.reporting.notices import network_change

# Beside a network's name, --network takes these: one network for all cells, or the best for each.
SAME, BY_TABLE = "same", "by_table"


class AxisExperiment(GridExperiment[CellT]):
    """A grid whose axes the user gives. If they give none, the axis is the deck count."""

    options: AxisOptions
    default_network: ClassVar[str] = BY_TABLE
    max_cells: ClassVar[float] = MAX_CELLS

    def lay_out_cells(self) -> None:
        if self.axes:
            return super().lay_out_cells()
        self.axes = read_axes(self.options, self.setup, self.max_cells) or {"decks": self._default_decks()}
        self.setup = replace(self.setup, **dict.fromkeys(self.axes.keys() & SIZES))  # type: ignore[arg-type]
        super().lay_out_cells()
        configs, counts = (cell.config for cell in self.cells), self.axes.get("decks", [self.setup.decks])
        if self.setup.asks_for_ignored_decks(configs, counts):
            raise decks_have_no_effect(self.setup.game)
        if network := self._chosen_network():
            self.setup = replace(self.setup, network=network)
            super().lay_out_cells()
        return None

    def _default_decks(self) -> list[int]:
        if self.setup.decks:
            return [self.setup.decks]
        config = self.setup.config()
        counts = list(range(config.decks, min(config.decks + 3, MAX_DECKS) + 1))
        return [1] if self.setup.asks_for_ignored_decks([config], counts) else counts

    def _chosen_network(self) -> str | None:
        """Return the network that --network asks for in all cells. A stored set-up that names none has none."""
        names, given = network_names(self.setup.game), self.options.network
        if given is None:
            choice = BY_TABLE if self.setup.sources.is_stored else self.default_network
        elif any(cell.networks for cell in self.cells):
            choice = Choice(words=dict.fromkeys([SAME, BY_TABLE, *names], 0), default=SAME).read("network", given)
        else:
            raise BadInput("--network has no effect: no strategy here plays by a bundled network. Leave it out.")
        if choice == SAME and self._changes_network:
            return self.setup.game.features.common_network(only_to_win=Goal.SURVIVE not in self.goals())
        if choice in names and not any(bundled_goals(each) for each in (*self.setup.entrants, *self.others)):
            raise BadInput(f"--network {choice} has no effect: no strategy here selects a network. Leave it out.")
        return choice if choice in names else None

    def goals(self) -> set[Goal]:
        """Return the goals of the players who use a bundled network, over all cells."""
        return {
            goal_at(self.setup.game, cell.config, goal)
            for cell in self.cells
            for entrant in cell.entrants
            for goal in bundled_goals(entrant)
        }

    @property
    def _changes_network(self) -> bool:
        return bool(labels_that_change_network(cell.networks for cell in self.cells))

    def resolved_options(self) -> dict[str, Any]:
        # A result whose network changes says so in its set-up, unless that is the command's default.
        is_unusual = self.default_network != BY_TABLE and self._changes_network
        network = self.setup.network or (BY_TABLE if is_unusual else None)
        return {"vary": self.axes, "network": network} | super().resolved_options()

    def notices(self) -> list[str]:
        networks = [(cell.at, cell.networks) for cell in self.cells]
        return super().notices() + network_change(self.setup.game.name, networks)


def read_axes(options: AxisOptions, setup: Setup, max_cells: float) -> dict[str, list[Any]]:
    """Return each axis that was given, with its values in their JSON types."""
    game, entrants = setup.game, setup.entrants
    given = [(name, getattr(options, name)) for name in SIZES if is_series(getattr(options, name))]
    fixed = {name: f"--{name}" for name in (*SIZES, "preset") if getattr(options, name) is not None}
    fixed |= dict.fromkeys(setup.rules, "--rule")
    for number, entrant in enumerate(entrants, 1):
        fixed |= {f"{number}.{key}": f"-s {entrant.as_typed}" for key in entrant.given}
        fixed |= {key: f"-s {entrant.as_typed}" for key in entrant.given if key in game.traits}
    for name, values in read_pairs("axis", options.vary, "equal=true,false"):
        if name in fixed:
            raise BadInput(f"{name} is an axis, but is also fixed by {fixed[name]}. Leave out one of them.")
        if name in dict(given):
            raise BadInput(f"The axis {name} is given twice. List all its values once, as in {name}=a,b,c.")
        given.append((name, values))

    for name, _ in given:
        if (trait := name.partition(".")[2]) in game.traits and trait in dict(given):
            raise BadInput(f"The axis {trait} sets that for the whole table, so {name} cannot be one too.")

    series = {name: read_series(name, values) for name, values in given}
    if (cells := math.prod(map(len, series.values()))) > max_cells:
        raise BadInput(f"This sweep has {cells:,} cells, and the limit is {max_cells:,}. Shorten an axis.")
    axes = {}
    for name, values in series.items():
        if name == "preset":
            axes[name] = list(dict.fromkeys(map(preset_name, values)))
        else:
            option = _option_on_axis(name, setup)
            axes[name] = list(dict.fromkeys(option.read(name, value) for value in values))
    return axes


def _option_on_axis(name: str, setup: Setup) -> Option:
    game, entrants, rule_files = setup.game, setup.entrants, setup.sources.rule_files
    options: dict[str, Option] = {**SIZES, **game.rules, **game.traits, **rule_files.options}
    for number, entrant in enumerate(entrants, 1):
        options |= {f"{number}.{key}": option for key, option in entrant.options.items()}
    if name in options:
        return options[name]
    owner, _, key = name.partition(".")
    if key and owner.isdecimal() and owner not in map(str, range(1, len(entrants) + 1)):
        raise BadInput(f"The axis {name} is for strategy {owner}, but only 1 to {len(entrants)} are given with -s.")
    if holders := [axis for axis in options if axis.endswith(f".{name}")]:
        prefix = "the number of its -s" if holders[0].partition(".")[0].isdecimal() else "the name of its rule file"
        raise BadInput(f"Unknown axis {name!r}: a parameter needs {prefix}, as in {holders[0]}.")
    with located("Unknown axis"):
        refuse_foreign_rules(game, [name])
        if takes_rule_files(game):
            rule_files.refuse_unknown_parameter(name)
    raise unknown("axis", name, [*options, "preset"])


def entrants_at(at: Mapping[str, Any], setup: Setup) -> list[Entrant]:
    """Return the entrants with the traits and parameters of one cell. Their labels stay the same in all cells."""
    traits = {key: at[key] for key in setup.game.traits if key in at}
    return [
        entrant.with_values(traits | {key: at[f"{number}.{key}"] for key in entrant.options if f"{number}.{key}" in at})
        for number, entrant in enumerate(setup.entrants, 1)
    ]

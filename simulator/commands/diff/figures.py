"""The figures that `diff` compares, as each command stores them."""

from collections.abc import Callable
from dataclasses import dataclass

from simulator.reporting.documents import Json
from simulator.statistics.intervals import ALPHA, Estimate, alpha_at_look, look_for, widened_mean, widened_rate

RATES = ("win_rate", "loss_rate")


@dataclass(frozen=True)
class Figure:
    """A stored estimate from so many independent `deals`.

    `alpha` is its interval's chance of missing, or None if that already holds together with all others of its run.
    """

    estimate: Estimate
    deals: int
    alpha: float | None = None
    is_rate: bool = False

    def among(self, count: int) -> Estimate:
        """Return the estimate with an interval that holds together with those of `count` figures in all."""
        if self.alpha is None:
            return self.estimate
        if self.is_rate:
            return widened_rate(self.estimate, self.alpha, self.alpha / count)
        return widened_mean(self.estimate, self.deals, self.alpha, self.alpha / count)


Figures = dict[str | None, dict[str, Figure]]  # by a strategy's label, or None for the whole game, and by measure


def _stored(record: Json, deals: int, alpha: float, *measures: str) -> dict[str, Figure]:
    return {
        name: Figure(Estimate(*(record[name + end] for end in ("", "_low", "_high"))), deals, alpha, name in RATES)
        for name in measures
    }


def _of_rates(result: Json, cell: Json) -> Figures:
    """Return the figures of a run or a comparison, with the strategies in the order of the set-up."""
    per_deal, given = cell["players"] if "ranking" in cell else 1, result["setup"]["strategies"]
    deals = cell["games"] // per_deal
    alpha = ALPHA if cell["stopped"] == "games" else alpha_at_look(look_for(deals, per_deal))

    def place(entrant: Json) -> tuple[int, str]:
        return given.index(label) if (label := entrant["strategy"]) in given else len(given), label

    entrants = cell.get("entrants") or sorted(cell["ranking"], key=place)
    figures: Figures = {each["strategy"]: _stored(each, deals, alpha, *RATES, "mean_score") for each in entrants}
    return figures | {None: _stored(cell, deals, alpha, "mean_length")}


def _of_effect(result: Json, cell: Json) -> Figures:
    """Return an effect's mean length, and its expert's win rate. The other players' rates are par by design."""
    measures, figures = {name: Estimate(**figure) for name, figure in cell["measures"].items()}, Figures()
    if result["expert"]:
        rate = measures["skill"].shifted(1 / cell["players"])
        figures[result["expert"]] = {"win_rate": Figure(rate, cell["expert_games"])}
    return figures | {None: {"mean_length": Figure(measures["length"], cell["games"])}}


def _of_tune(result: Json, cell: Json) -> Figures:
    return {cell["best"]["strategy"]: _stored(cell["best"], cell["best"]["games"], ALPHA, *RATES)}


def _of_train(result: Json, cell: Json) -> Figures:
    return {f"model against {each['against']}": _stored(each, each["games"], ALPHA, *RATES) for each in cell["results"]}


# By command: what takes a result and one of its cells, and returns that cell's figures.
READERS: dict[str, Callable[[Json, Json], Figures]] = {
    **dict.fromkeys(("run", "compare", "sweep"), _of_rates),
    "effect": _of_effect,
    "tune": _of_tune,
    "train": _of_train,
}

"""What each dealt card is worth, by a linear regression of a seat's share of the win on its cards."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from simulator.reporting.plots.style import Plot, add_legend, default_style, new_plot, panels, styles_for
from simulator.statistics.intervals import ALPHA, normal_quantile


def card_worth(rows: pd.DataFrame) -> pd.DataFrame:
    """Return the win rate that each card adds in place of an average one of its zone, with an interval.

    `rows` are the game rows of a run with kept deals. The errors are clustered by game, whose seats share one win.
    """
    cards = rows.filter(like="dealt_")
    cards = cards.loc[:, cards.any()]
    table = pd.DataFrame([name.removeprefix("dealt_").rsplit("_", 1) for name in cards], columns=["zone", "card"])
    x = np.hstack([cards.to_numpy(float), pd.get_dummies(rows.seat).to_numpy(float)])
    wins = rows.win_share.to_numpy(float)

    # A zone's counts have a fixed sum, so only differences within it are defined.
    inverse = np.linalg.pinv(x.T @ x, 1e-10, hermitian=True)
    fit = inverse @ (x.T @ wins)
    by_game = pd.DataFrame(x * (wins - x @ fit)[:, None]).groupby(rows.number.to_numpy()).sum().to_numpy()
    weights = (table.zone.to_numpy()[:, None] == table.zone.to_numpy()) * cards.sum().to_numpy(float)
    contrasts = np.zeros((len(table), len(fit)))
    contrasts[:, : len(table)] = np.eye(len(table)) - weights / weights.sum(axis=1, keepdims=True)

    worth = contrasts @ fit
    half_width = normal_quantile(ALPHA) * np.linalg.norm(by_game @ inverse @ contrasts.T, axis=0)
    return table.assign(worth=worth, low=worth - half_width, high=worth + half_width)


@default_style()
def plot_card_worth(by_strategy: Mapping[str, pd.DataFrame]) -> Plot:
    """Return a plot of these results of `card_worth` in Shiesta, with a panel for each zone."""
    subtitle = "Points of win rate that it adds in place of an average card, with 95% intervals. All four play alike."
    plot, styles = new_plot("What each dealt card is worth in Shiesta", subtitle, 3.4), styles_for(by_strategy)
    zones, marks = next(iter(by_strategy.values())).zone.unique(), {}
    grid = panels(plot, len(zones))
    for axes, zone in zip(grid, zones, strict=True):
        axes.axhline(0, color="#999999", linewidth=0.8)
        for place, (label, table) in enumerate(by_strategy.items()):
            cards, style = table[table.zone == zone], styles[label]
            places, errors = (
                np.arange(len(cards)) + 0.3 * (place - (len(by_strategy) - 1) / 2),
                cards.high - cards.worth,
            )
            marks[f"all {label}"], *_ = axes.errorbar(
                places, 100 * cards.worth, 100 * errors, fmt=style.marker, color=style.colour, markersize=4
            )
            axes.set_xticks(range(len(cards)), cards.card)
        axes.set_title(zone.replace("_", " ").replace("hand", "in hand"), size=10)
    grid[0].set_ylabel("points of win rate", size=9)
    add_legend(plot, marks)
    return plot

"""Plots draw the figures of the JSON."""

import io
import warnings
from pathlib import Path

import matplotlib
import numpy as np
import pytest

import simulator
from simulator.reporting.plots import fonts
from tests.helpers import DATA, cli, write_strategy


def dots(axes):
    """Each dot's place along the x axis, with the ends of its whisker."""
    return [(each.lines[0].get_xdata()[0], *each.lines[2][0].get_segments()[0][:, 0]) for each in axes.containers]


def estimates(rows, name):
    return [pytest.approx((row[name], row[f"{name}_low"], row[f"{name}_high"])) for row in rows]


def texts(labels):
    return [label.get_text() for label in labels]


@pytest.fixture(scope="module")
def played_out():
    return simulator.run("shiesta", ["saver", "lowest"], players=3, preset="shithead", games=2000, seed=1)


@pytest.mark.parametrize(("plot", "rows", "label"), [("win-rates", "entrants", "strategy"), ("seats", "seats", "seat")])
def test_dots_stand_at_the_rates(played_out, plot, rows, label):
    (losses, wins), rows = played_out.plot(plot).axes, played_out.document[rows]
    assert texts(losses.get_yticklabels()) == [str(row[label]) for row in rows]
    for axes, by in ((losses, "loss"), (wins, "win")):
        assert axes.get_xlabel().startswith(f"{by} rate")
        assert dots(axes) == estimates(rows, f"{by}_rate")
        assert texts(axes.texts) == [f"{row[f'{by}_rate']:.2%}" for row in rows]
        assert axes.lines[0].get_xdata()[0] == 1 / 3


def test_bars_hold_the_shares_of_games(played_out):
    document = played_out.document
    panels = [*played_out.plot("scores").axes, *played_out.plot("lengths").axes]
    drawn = [(each["score_counts"], each["mean_score"]) for each in document["entrants"]]
    for axes, (counts, mean) in zip(
        panels, [*drawn, (document["length_counts"], document["mean_length"])], strict=True
    ):
        values = np.repeat([*map(int, counts)], [*counts.values()])
        shares = [np.mean((bar.get_x() < values) & (values < bar.get_x() + bar.get_width())) for bar in axes.patches]
        assert [bar.get_height() for bar in axes.patches] == pytest.approx(shares)
        assert sum(shares) > 0.99
        assert axes.lines[0].get_xdata()[0] == mean


def test_the_matchups_grid_has_the_one_player_in_its_rows():
    result = simulator.compare("shiesta", ["saver", "lowest", "random"], matchups=True, games=2000, seed=1)
    axes = result.plot("matchups").axes[0]
    rows, columns = texts(axes.get_yticklabels()), texts(axes.get_xticklabels())
    for each in result.document["matchups"]:
        assert (
            axes.images[0].get_array()[rows.index(each["strategy"]), columns.index(each["against"])] == each["win_rate"]
        )


def test_a_sweep_joins_numbers_and_nothing_else():
    result = simulator.sweep(
        "shiesta", ["saver", "lowest"], decks="2,1", vary={"preset": "karma,palace"}, games=200, seed=1
    )
    cells = result.cells.sort_values(["decks", "cell"])
    for axis, other, is_joined in (("decks", "preset", True), ("preset", "decks", False)):
        for name, column in (("win-rate", "win_rate"), ("loss-rate", "loss_rate"), ("score", "mean_score")):
            plot = result.plot(f"{name}-by-{axis}")
            for axes in plot.axes:
                panel = cells[cells[other].astype(str) == axes.get_title().partition("=")[2]]
                whiskers = axes.collections[1::2] if is_joined else axes.collections
                for line, whisker, label in zip(axes.lines[:2], whiskers, texts(plot.legends[0].texts), strict=True):
                    own = panel[panel.strategy == label]
                    assert list(line.get_ydata()) == list(own[column])
                    assert [tuple(each[:, 1]) for each in whisker.get_segments()] == list(
                        zip(own[f"{column}_low"], own[f"{column}_high"], strict=True)
                    )
                    assert (line.get_linestyle() != "None") == is_joined


def test_a_sweep_of_table_sizes_draws_the_edge_over_par():
    result = simulator.sweep("shiesta", ["saver", "lowest"], players="2,3", games=200, seed=1)
    line = result.plot().axes[0].lines[0]
    assert (list(line.get_xdata()), list(line.get_ydata())) == (
        [2, 3],
        list(result.cells.query("strategy == 'saver'").edge),
    )


def test_events_are_drawn_at_their_means():
    compared = simulator.compare("shiesta", ["saver", "lowest"], events=True, games=200, seed=1)
    for axes, name in zip(compared.plot("events").axes, compared.events.event, strict=False):
        assert axes.get_title().startswith(name.replace("_", " "))
        assert dots(axes) == estimates([each["events"][name] for each in compared.document["ranking"]], "mean")
    swept = simulator.sweep("shiesta", decks="1,2", events=True, games=200, seed=1)
    means = [cell["events"]["pick_ups"]["mean"] for cell in swept.document["cells"]]
    assert list(swept.plot("pick-ups-by-decks").axes[0].lines[0].get_ydata()) == means


def test_a_tuning_draws_one_measure_throughout():
    result = simulator.load(DATA / "tuned")
    axes = result.plot().axes[0]
    assert list(axes.lines[0].get_ydata()) == list(result.generations.mean_rate)
    failures = [each["loss_rate"] + each["void"] / each["games"] for each in (result.start, result.best)]
    assert [each.lines[0].get_ydata()[0] for each in axes.containers] == pytest.approx(failures)
    assert axes.get_ylabel() == "share of games lost or unfinished"


def test_clones_share_their_strategys_colour(played_out):
    saver, lowest, second = (each.lines[0] for each in played_out.plot().axes[0].containers)
    assert saver.get_color() != lowest.get_color() == second.get_color()
    assert lowest.get_marker() != second.get_marker()


STYLE = {
    "text.usetex": True,
    "text.parse_math": False,
    "text.color": "white",
    "font.size": 30,
    "font.family": "serif",
    "axes.facecolor": "black",
    "axes.formatter.use_mathtext": True,
    "xtick.labelbottom": False,
    "ytick.minor.visible": True,
    "errorbar.capsize": 9,
    "figure.autolayout": True,
    "figure.constrained_layout.h_pad": 2,
    "path.sketch": (1, 100, 2),
    "savefig.bbox": "tight",
    "savefig.transparent": True,
}


def test_a_users_style_changes_no_plot():
    name = write_strategy("50%_of_$x$.py", "return lay_cheapest(view)")
    result = simulator.run("shiesta", name, games=2, no_jit=True, seed=1)
    usual = result.plot().render("png")
    with matplotlib.rc_context(STYLE):
        assert result.plot().render("png") == usual
        assert (matplotlib.rcParams["text.usetex"], matplotlib.rcParams["font.size"]) == (True, 30)


@pytest.mark.slow
def test_a_figure_that_users_save_follows_their_settings_for_files(played_out):
    with matplotlib.rc_context(STYLE | {"svg.fonttype": "none"}):
        plot, svg = played_out.plot(), io.StringIO()
        plot.savefig(svg, format="svg")
        plot.savefig("plot.eps", transparent=False)
    assert ">saver</text>" in svg.getvalue()
    assert Path("plot.eps").read_bytes().startswith(b"%!PS")


@pytest.mark.slow
def test_a_name_is_drawn_in_a_font_that_has_it_or_else_that_is_said():
    in_another_font, in_none = "\N{SCRIPT SMALL G}\N{CIRCLED LATIN SMALL LETTER A}", "\U0010fffd"
    assert fonts.families_for(in_another_font)  # matplotlib ships one
    for number, name in enumerate([in_another_font, in_none]):
        simulator.run(
            "shiesta", write_strategy(f"{name}.py", "return lay_cheapest(view)"), games=1, no_jit=True, out=f"{number}"
        )
    with warnings.catch_warnings(action="error"):
        simulator.load("0").plot().render("png")
    with pytest.warns(fonts.MissingFont):
        assert simulator.load("1").plot().axes[0].get_yticklabels()[0].get_text() == r"\U0010fffd.py"
    said = cli("plot", "1").stderr
    assert (said.count("No installed font"), len(said.splitlines())) == (1, 1)
    assert Path("1/plots/win-rates.png").exists()

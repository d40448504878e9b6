"""The plots of scores and lengths along an axis draw the counts of the JSON."""

import numpy as np
import pytest

import simulator
from simulator.reporting.plots.bins import Bins
from tests.helpers import DATA, cli
from tests.release import folders


@pytest.fixture(scope="module")
def swept():
    return simulator.sweep("shiesta", ["saver", "lowest"], players=3, decks="1..3", games=2000, seed=1)


def sample_of(*distributions):
    return np.concatenate([np.repeat([*map(int, counts)], [*counts.values()]) for counts in distributions])


def histograms(axes):
    """Each outline's heights above its baseline, with its edges."""
    outlines = (patch.get_data() for patch in axes.patches if not patch.get_fill())
    return [(tops - base, edges) for tops, edges, base in outlines]


def percentiles(axes):
    """The 10th, 50th and 90th percentile that are marked below each histogram."""
    marks = [place for place, line in enumerate(axes.lines) if line.get_markeredgecolor() == "white"]
    return [sorted([*axes.lines[place - 1].get_xdata(), *axes.lines[place].get_xdata()]) for place in marks]


def check_drawn(axes, samples, in_a_row=1):
    assert percentiles(axes) == [list(np.percentile(each, [10, 50, 90], method="inverted_cdf")) for each in samples]
    scale = np.log if axes.get_xscale() == "log" else np.asarray
    scales = []
    for (heights, edges), sample in zip(histograms(axes), samples, strict=True):
        areas, shares = heights * np.diff(scale(edges)), np.histogram(sample, edges)[0] / len(sample)
        assert areas / areas.sum() == pytest.approx(shares / shares.sum())
        assert np.mean(sample > edges[-1]) <= 0.005
        scales.append(areas.sum() / shares.sum())
    assert np.ptp(np.reshape(scales, (-1, in_a_row)), axis=1) == pytest.approx(0, abs=1e-9)


def test_lengths_are_those_of_each_cell(swept):
    plot = swept.plot("lengths-by-decks")
    check_drawn(plot.axes[0], [sample_of(cell["length_counts"]) for cell in swept.document["cells"]])
    assert [label.get_text() for label in plot.axes[0].get_yticklabels()] == ["1", "2", "3"]
    means = [f"mean {cell['mean_length']:.1f}" for cell in swept.document["cells"]]
    assert [label.get_text().splitlines()[1] for label in plot.axes[0].child_axes[0].get_yticklabels()] == means


def test_scores_take_clones_together_and_set_the_winners_apart(swept):
    plot, samples = swept.plot("scores-by-decks"), []
    for cell in swept.document["cells"]:
        saver, *lowest = (each["score_counts"] for each in cell["entrants"])
        samples += [sample_of(saver), sample_of(*lowest)]
    check_drawn(plot.axes[0], samples, in_a_row=2)
    assert [text.get_text() for text in plot.legends[0].texts] == ["saver", "lowest"]
    winning = np.array([np.mean(each == 0) for each in samples])
    stems = np.array([np.ptp(line.get_ydata()) for line in plot.axes[0].lines if line.get_zorder() == 1.5])
    assert stems / stems.max() == pytest.approx(winning / winning.max())
    assert f"the tallest is {winning.max():.0%}" in plot.description


def test_an_effect_draws_them_too_and_says_what_is_left_out():
    result = simulator.effect("shiesta", vary={"max_turns": [300, 60, 1]}, expert="tactician", games=300, seed=1)
    for name, field in (("lengths", "length_counts"), ("scores", "score_counts")):
        (axes,) = result.plot(f"{name}-by-max_turns").axes
        check_drawn(axes, [sample_of(cell[field]) for cell in result.cells[:2]])
        unfinished = result.cells[1]["measures"]["unfinished"]["value"]
        assert [text.get_text() for text in axes.texts] == [f"{unfinished:.1%} unfinished", "none finished"]


def test_widely_different_lengths_get_a_log_scale():
    result = simulator.sweep("shiesta", decks="1,16", games=200, seed=1)
    (axes,) = result.plot("lengths-by-decks").axes
    assert (axes.get_xscale(), "log scale" in axes.get_xlabel()) == ("log", True)
    check_drawn(axes, [sample_of(cell["length_counts"]) for cell in result.document["cells"]])


def test_a_second_axis_makes_panels_and_a_skipped_cell_is_marked():
    result = simulator.sweep("shiesta", players="3,9", decks="1,2", games=50, seed=1)
    small, large = result.plot("lengths-by-decks").axes
    assert (small.get_title(), large.get_title()) == ("players=3", "players=9")
    assert (len(histograms(small)), len(histograms(large)), large.texts[0].get_text()) == (2, 1, "skipped")


def test_many_values_are_thinned_out_from_end_to_end():
    plot = simulator.sweep("shiesta", vary={"max_turns": "201..240"}, games=5, seed=1).plot("lengths-by-max_turns")
    labels = [label.get_text() for label in plot.axes[0].get_yticklabels()]
    assert (len(labels), labels[0], labels[-1]) == (16, "201", "240")
    assert "16 of 40 values" in plot.description


def test_a_long_thin_tail_is_cut_and_a_short_one_is_not():
    body = dict.fromkeys(range(50, 100), 100)
    assert (Bins.covering([body | {5000: 1}]).most, Bins.covering([body | {105: 1}]).most) == (99, 105)


@pytest.mark.slow
def test_folders_of_version_1_1():
    folders.unpack(DATA / "release-1.1")
    assert cli("plot", "finished/sweep", "--only", "scores").stdout.strip().endswith("scores-by-equal.png")
    refused = cli("plot", "finished/effect", "--only", "lengths")
    assert refused.exit_code == 2
    assert "stored no distributions" in refused.stderr

"""Plots that are chosen by name, and written in a format, at a size and a resolution."""

import re
import shutil
import warnings
from pathlib import Path

import matplotlib.image
import pytest
from matplotlib.text import Text

import simulator
from simulator.reporting.images import chosen, read_size
from simulator.reporting.plots.fitting import LEGIBLE, SmallText, faults_in
from tests.helpers import DATA, cli

STORED = DATA / "format-1" / "finished" / "compare"


@pytest.fixture
def folder():
    return shutil.copytree(STORED, "run")


@pytest.fixture(scope="module")
def effect():
    return simulator.effect("shiesta", decks="1..3", expert="tactician", games=300, seed=1)


def test_a_file_has_the_size_that_was_asked_for(folder):
    for suffix in ("png", "svg", "pdf"):
        printed = cli("plot", folder, "--only", "scores", "--format", suffix, "--size", "6x4", "--dpi", 300)
        assert (printed.stdout.split(), printed.stderr) == ([str(Path(f"run/plots/scores.{suffix}"))], "")
    assert matplotlib.image.imread("run/plots/scores.png").shape[:2] == (1200, 1800)
    assert 'width="432pt" height="288pt"' in Path("run/plots/scores.svg").read_text(encoding="utf-8")
    pdf = Path("run/plots/scores.pdf").read_bytes()
    assert re.search(rb"/MediaBox \[ 0 0 432 288 \]", pdf)
    assert b"/Type3" not in pdf
    assert simulator.load(folder).save_plots(only="scores", format="pdf", size=(6, 4))[0].read_bytes() == pdf


@pytest.mark.slow
@pytest.mark.parametrize("size", ["6x4", "3.5x3.5", "12x5"])
def test_text_stays_legible_and_whole(effect, size):
    with warnings.catch_warnings(action="error"):
        plots = [effect.plot(name, size) for name in ("effects", "scores-by-decks")]
        plots += [simulator.load(STORED).plot(name, size) for name in ("win-rates", "lengths")]
    for plot in plots:
        plot.draw_without_rendering()
        assert faults_in(plot) == []
        assert min(text.get_fontsize() for text in plot.findobj(Text) if text.get_text()) >= LEGIBLE - 1e-9


def test_a_plot_that_is_only_resized_has_faults(effect):
    plot = effect.plot("lengths-by-decks")
    plot.set_size_inches(4, 4)
    plot.draw_without_rendering()
    assert plot.texts[1].get_text() in faults_in(plot)


@pytest.mark.slow
def test_a_size_that_is_too_small_gets_a_notice_with_one_that_will_do(effect):
    with pytest.warns(SmallText, match="text of effects had to shrink") as caught:
        effect.plot("effects", "2x2")
    with warnings.catch_warnings(action="error"):
        effect.plot("effects", re.search(r"size of (\S+)", str(caught[0].message))[1])


@pytest.mark.parametrize(
    "given",
    ["6x4", " 6 X 4 ", "6\N{MULTIPLICATION SIGN}4", "6.0x4in", "6inx4in", "15.24x10.16 cm", "152.4x101.6mm", (6, 4)],
)
def test_ways_to_write_a_size(given):
    assert read_size(given) == pytest.approx((6, 4))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        *(
            (f"--size {size}", "as in 6x4")
            for size in ("6", "1x4", "6x41", "1800x1200", "6x4x2", "6cmx4in", "1.2.3x4", ".x4")
        ),
        *((f"--dpi {dpi}", "30 to 1,200") for dpi in ("0", "1201", "fine")),
        ("--size 40x40 --dpi 300", "pixels"),
        ("--dpi 1200", "give a small size"),
        ("--format jpg", "png or svg or pdf"),
        ("--only scores --only lenghts", "Did you mean lengths?"),
    ],
)
def test_bad_input_is_refused_before_anything_is_drawn(folder, words, message):
    printed = cli("plot", folder, *words.split())
    assert (printed.exit_code, Path("run/plots").exists()) == (2, False)
    assert message in printed.stderr


@pytest.mark.parametrize(
    ("only", "places"),
    [
        (None, [0, 1, 2, 3, 4]),
        ("scores", [0, 2, 3]),
        ("Scores-by-decks", [2]),
        ("two.scores", [2, 3]),
        ("one", [0, 1]),
        ("score", [4]),
        (["lengths, score", "one.scores"], [0, 1, 4]),
    ],
)
def test_a_name_may_leave_out_the_axis_or_the_experiment(only, places):
    names = ["one.scores", "one.lengths", "two.scores-by-decks", "two.scores-by-equal", "two.score-by-decks"]
    assert list(chosen(dict.fromkeys(names), only)) == [names[place] for place in places]

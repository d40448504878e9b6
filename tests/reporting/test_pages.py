import csv
import re
import shlex
from html.parser import HTMLParser
from pathlib import Path

import pytest

import simulator
from simulator.commands.common.result import typed_document
from tests.helpers import cli, cli_json, figures, write, write_strategy

AWKWARD = ["<script>alert(1)</script>", "$x^$", "=1+1", "../x", "Привет | [b]мир[/b]", "plots"]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(Path(path).read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


@pytest.mark.slow
def test_users_text_stays_text():
    spec = write_strategy("in/=$x^$<b>.py", "return lay_cheapest(view)")[3:]
    experiments = "".join(f"[[experiment]]\nname = '{name}'\n" for name in AWKWARD)
    head = f"title = '{' '.join(AWKWARD)}'\ngame = 'shiesta'\ncommand = 'run'\ngames = 1\n"
    head += f"strategies = ['{spec}', 'saver']\n"
    write("in/study.toml", head + "rules = { max_turns = 1 }\n" + experiments)
    printed = cli("batch", "in/study.toml", "--out", "deep/out").stdout
    assert cli("report", "deep/out").exit_code == 0

    page = Page("deep/out/report.html")
    assert all(name in page.text and name in printed for name in [*AWKWARD, spec])
    assert not page.tags & {"script", "b"}
    assert all(link.startswith(("data:", "#")) for link in page.links)
    shown = Page(write("shown.html", simulator.load("deep/out")._repr_html_()))
    assert all(name in shown.text for name in [*AWKWARD, spec])
    assert not shown.tags & {"script", "b"}
    markdown = Path("deep/out/report.md").read_text(encoding="utf-8")
    assert "<" not in re.sub(r"\n    cardsim .*", "", markdown)
    with Path("deep/out/experiments.csv").open(encoding="utf-8-sig") as file:
        assert [row["name"] for row in csv.DictReader(file)] == [name.replace("=", "'=") for name in AWKWARD]
    assert f"'{spec}" in Path("deep/out/x/entrants.csv").read_text()
    assert [path.name for path in Path("deep").iterdir()] == ["out"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("words", "plots"),
    [
        ("run abroasta -s lowest:eye=0.5 --rule target=20", ["win-rates", "seats", "scores", "lengths"]),
        ("compare shiesta --matchups --preset karma --by loss", ["win-rates", "matchups", "scores", "lengths"]),
        (
            "sweep abroasta --vary 1.eye=0,1 --decks 1,2",
            [f"{m}-by-{a}" for a in ("decks", "1-eye") for m in ("win-rate", "score", "length")]
            + [f"{m}-by-{a}" for a in ("decks", "1-eye") for m in ("scores", "lengths")],
        ),
        ("tune abroasta --against lowest --players 3", ["tuning"]),
    ],
)
def test_a_report_has_the_finding_its_plots_and_a_command_that_gives_it_again(words, plots):
    document = cli_json(*words.split(), "--games", 500, "--out", "out")
    result = simulator.load("out")
    drawn = result.plots()
    assert list(drawn) == plots
    for plot in drawn.values():
        assert re.search(r"\d games", plot.description)
        assert plot.get_supxlabel() or any(axes.get_xlabel() for axes in plot.axes)
        assert plot.get_supylabel() or any(axes.get_ylabel() for axes in plot.axes)
    assert result.plot()._repr_png_().startswith(b"\x89PNG")

    result.report()
    text = Page("out/report.html").text
    assert text.index(document["finding"]) < text.index("Set-up") < text.index(typed_document(document).command_line())
    links = re.findall(r"\]\((plots/.*)\)", Path("out/report.md").read_text())
    assert [Path("out", link).exists() for link in links] == [True] * len(plots)
    assert figures(cli_json(*shlex.split(typed_document(document).command_line())[1:], "--no-save")) == figures(
        document
    )


@pytest.mark.slow
def test_a_report_leads_with_few_plots_and_folds_the_rest():
    head = "game = 'shiesta'\ngames = 50\nseed = 1\ndecks = '1,2'\n[[experiment]]\nname = 'a'\ncommand = 'sweep'\n"
    rest = "strategies = ['saver', 'lowest']\n[[experiment]]\nname = 'b'\ncommand = 'effect'\nexpert = 'tactician'"
    result = simulator.batch(write("study.toml", head + rest), out="out")
    result.report(), result["a"].report()
    in_the_batch = ["a.win-rate-by-decks", "a.scores-by-decks", "b.effects", "b.lengths-by-decks"]
    alone = ["win-rate-by-decks", "scores-by-decks", "lengths-by-decks"]
    for folder, leading in (("out", in_the_batch), ("out/a", alone)):
        markdown, html = (Path(folder, name).read_text(encoding="utf-8") for name in ("report.md", "report.html"))
        assert re.findall(r"^!\[.*\]\(plots/(.*)\.png\)", markdown, re.M) == leading
        assert re.sub(r"<details>.*?</details>", "", html, flags=re.S).count("<img") == len(leading)
        assert html.count("<img") == markdown.count("](plots/") == len(list(Path(folder, "plots").iterdir()))


def test_a_notebook_gets_the_finding_the_tables_and_a_plot():
    result = simulator.sweep("shiesta", vary={"max_turns": "101..170"}, games=2, seed=1)
    html = result._repr_html_()
    page = Page(write("shown.html", html))
    assert result.finding in page.text
    assert "the first 60 of 70 rows" in page.text
    assert (html.count("<tr>"), [link[:22] for link in page.links]) == (3 * 61, ["data:image/png;base64,"])


def test_a_result_without_tables_shows_its_text_in_a_notebook():
    replay = simulator.replay("shiesta", seed=1)
    assert str(replay) in Page(write("shown.html", replay._repr_html_())).text


def test_each_strategy_keeps_its_colour():
    plots = simulator.compare("shiesta", games=99, seed=1).plots()
    dots = [container.lines[0].get_color() for container in plots["win-rates"].axes[0].containers]
    bars = [axes.patches[0].get_facecolor() for axes in plots["scores"].axes if axes.get_visible()]
    assert len(set(dots)) == 5
    assert [f"#{bytes(round(255 * part) for part in bar[:3]).hex()}" for bar in bars] == [dot.lower() for dot in dots]

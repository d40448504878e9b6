"""The document of `balance`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from simulator.commands.balance.figures import BalanceFigures
from simulator.commands.balance.finding import write_finding
from simulator.commands.balance.tables import tables_of
from simulator.commands.effect.figures import spaced
from simulator.inputs.text import counted, shell_line
from simulator.reporting.documents import Record, TableFields
from simulator.reporting.tables import TextTable
from simulator.reporting.words import joined
from simulator.statistics.criteria import VERDICTS

PRESET = "best.toml"
_LARGER_BUDGET = 4  # the factor that is suggested when the budget has run out


@dataclass(kw_only=True)
class Balance(BalanceFigures):
    """The document of `balance`."""

    main_table = "candidates"
    columns_when_empty = {"levers": ["axis", "value", "measure", "difference", "low", "high"]}

    def games_played(self) -> int:
        return self.games

    def table_configs(self) -> Sequence[TableFields]:
        return [self.first]

    def axis_names(self) -> Sequence[str]:
        return self.axes

    def specs(self) -> list[str]:
        return [*self.strategies, *filter(None, [self.expert])]

    def labels(self) -> list[str]:
        return [each.strategy for each in self.spreads]

    def leading_plots(self) -> list[str]:
        return ["trade-off", "levers", "lengths"]

    def setup_notes(self) -> list[str]:
        return [f"Left out: {reason}" for reason in dict.fromkeys(each.reason for each in self.skipped)]

    def records(self) -> dict[str, list[Record]]:
        names = [name for name in self.candidates[0].measures if all(name in each.measures for each in self.candidates)]
        taken = {"rank", "verdict", "games", "fresh", *names}  # an axis may have a measure's name
        candidates = [
            {"rank": rank, **{f"at_{axis}" if axis in taken else axis: value for axis, value in each.at.items()}}
            | {"verdict": each.verdict, "games": each.games, "fresh": each.fresh}
            | {key: value for name in names for key, value in each.measures[name].estimate.fields(name).items()}
            for rank, each in enumerate(self.candidates, 1)
        ]
        skipped = [{**each.at, "reason": each.reason} for each in self.skipped]
        tables = {"candidates": candidates, "levers": [vars(each) for each in self.levers]}
        return tables | ({"skipped": skipped} if skipped else {})

    def text_tables(self) -> list[TextTable]:
        return tables_of(self)

    def write_finding(self) -> str:
        return write_finding(self)

    def footnote(self) -> str:
        counts = ", ".join(f"{verdict} {self.verdict_counts[verdict]:,}" for verdict in VERDICTS)
        sentences = [f"Of {counted(len(self.candidates), 'candidate')}: {counts}."]
        if self.skipped:
            sentences.append(f"{counted(len(self.skipped), 'other table')} cannot be played.")
        if len(self.strategies) > 1:
            sentences.append("Each figure is that of the strategy that does worst.")
        clear = {each.measure for each in self.levers if each.is_decided}
        if unclear := list(dict.fromkeys(spaced(each.measure) for each in self.levers if each.measure not in clear)):
            sentences.append(f"The games were too few to show a lever of {joined(unclear, 'or')}.")
        if "skill" in self.criteria.measures and any(each.expert_games for each in self.candidates):
            sentences.append(f"Skill is the win rate over par of one {self.expert} among the others.")
        return " ".join(sentences)

    def closing_lines(self) -> list[str]:
        if not self.saved:
            return []
        lines = []
        if self.best:
            game = self.sources.game_file or self.game
            lines.append(
                f"To play it: {shell_line(['cardsim', 'run', game, '--preset', str(Path(self.saved, PRESET))])}"
            )
        if self.stopped == "budget":
            more = str(_LARGER_BUDGET * self.budget)
            lines.append(f"To add games: {shell_line(['cardsim', 'resume', self.saved, '--games', more])}")
        return lines

"""The document of `compare`."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field

from msgspec import UNSET, UnsetType, to_builtins

from simulator.reporting.cells import (
    PLURALS,
    CellDocument,
    CellResult,
    OneAgainstMany,
    Pair,
    Performance,
    StrategyFields,
    with_void_last,
)
from simulator.reporting.documents import Record
from simulator.reporting.tables import TextTable
from simulator.reporting.words import format_estimate, format_interval, format_percent, joined
from simulator.statistics.intervals import ALPHA, Estimate, wilson


@dataclass(kw_only=True)
class _MatchupFields(StrategyFields):
    against: str


@dataclass(kw_only=True)
class Matchup(OneAgainstMany, _MatchupFields):
    """How one strategy did when every other seat had the strategy `against`."""


@dataclass(kw_only=True)
class CompareFigures(CellResult):
    """What a comparison found at one table."""

    margin: float
    ranking: list[Performance]
    pairs: list[Pair]
    matchups: list[Matchup] | UnsetType = UNSET

    @property
    def performances(self) -> list[Performance]:
        return self.ranking

    @property
    def matchup_list(self) -> list[Matchup]:
        """The matchups, or none if they were not played."""
        return [] if self.matchups is UNSET else self.matchups

    def own_records(self) -> dict[str, list[Record]]:
        records = {"ranking": [each.record() for each in self.ranking], "pairs": to_builtins(self.pairs)}
        return records | ({"matchups": with_void_last(to_builtins(self.matchup_list))} if self.matchup_list else {})

    def _edge(self, matchup: Matchup, error: float = ALPHA) -> Estimate:
        """Return how much better than par the player did, in games with a result. Stalling lowers both rates alike."""
        decided = matchup.games - matchup.void_games
        if not decided:
            return Estimate(0.0, -1.0, 1.0)
        rate = min(1.0, (matchup.rate(self.measures[0]).value or 0) * matchup.games / decided)
        value, low, high = (each or 0 for each in wilson(rate, decided, error).shifted(-self.par))
        return Estimate(-value, -high, -low) if self.losses_matter else Estimate(value, low, high)

    def worst_matchups(self) -> list[Matchup]:
        """Return each strategy's worst matchup, starting with the strategy whose worst is best."""

        def edge_value(matchup: Matchup) -> float:
            return self._edge(matchup).value or 0

        worst = {each.strategy: each for each in sorted(self.matchup_list, key=edge_value, reverse=True)}
        return sorted(worst.values(), key=edge_value, reverse=True)

    def cycle(self) -> list[str]:
        """Return a shortest cycle of strategies that each beat the next, or nothing if there is none.

        One beats another if it is better than par against a table of the other, and the other is worse than par
        against a table of it, in intervals that hold jointly.
        """
        edges = {
            (each.strategy, each.against): self._edge(each, ALPHA / len(self.matchup_list))
            for each in self.matchup_list
        }
        beaten: dict[str, list[str]] = {each.strategy: [] for each in self.ranking}
        for (one, other), edge in edges.items():
            if (edge.low or 0) > 0 > (edges[other, one].high or 0):
                beaten[one].append(other)
        return min(filter(None, (_shortest_cycle(start, beaten) for start in beaten)), key=len, default=[])

    def write_finding(self) -> str:
        return " ".join([super().write_finding(), *self._matchup_sentences()])

    def _matchup_sentences(self) -> Iterator[str]:
        if not self.matchup_list or self.void_games == self.games or self.all_alike:
            return
        (best, *others), by = self.worst_matchups(), self.measures[0]
        yield (
            f"Alone against a table of one other, {self.display_name(best.strategy, False)} holds up best: at worst it "
            f"{'wins' if by == 'win' else 'loses'} {format_percent(best.rate(by))}, against "
            f"{self.display_name(best.against, False)}, where par is {self.par:.2%}."
        )
        rival = next((each for each in others if each.spec != best.spec), None)
        if rival and (self._edge(rival).high or 0) >= (self._edge(best).low or 0):
            name = self.display_name(rival.strategy, False)
            yield f"That may be chance: the worst of {name} has an overlapping interval."
        if cycle := self.cycle():
            steps = [f"{one} beats {other}" for one, other in itertools.pairwise([*cycle, cycle[0]])]
            yield f"Some beat each other in a circle, so their order depends on the field: {joined(steps)}."
        stalled = max(self.matchup_list, key=lambda each: each.unfinished)
        if stalled.is_notably_unfinished:
            yield (
                f"In the matchups, up to {stalled.unfinished_share} of games never finished "
                f"({stalled.strategy} against {stalled.against})."
            )


def _shortest_cycle(start: str, beaten: dict[str, list[str]]) -> list[str]:
    """Return the shortest path of wins that leads from a strategy back to it, or nothing."""
    paths, seen = [[start]], {start}
    for path in paths:  # breadth first: the list grows as it is read
        for following in beaten[path[-1]]:
            if following == start:
                return path
            if following not in seen:
                seen.add(following)
                paths.append([*path, following])
    return []


@dataclass(kw_only=True)
class Comparison(CompareFigures, CellDocument):
    """The document of `compare`. `stronger` are the built-in strategies that were left out for being slow."""

    stronger: list[str] = field(default_factory=list)

    main_table = "ranking"

    def text_tables(self) -> list[TextTable]:
        pairs = [
            [each.a, each.b, format_estimate(each.gap, 100), format_interval(each.gap, 100), each.verdict]
            for each in self.pairs
        ]
        title = f"Pairs, in points of {self.by} rate (the intervals hold at 95% all together)"
        tables = [
            self.rates_table(f"Ranking by {self.by} rate"),
            self.lengths_table(self.units),
            *self.events_tables(),
            TextTable(title, ["strategy", "over", "lead", "interval", "verdict"], pairs, labels=2),
        ]
        if self.matchup_list:
            tables.insert(0, self._matchups_table("Each strategy's worst matchup", self.worst_matchups()))
            tables.insert(-1, self._matchups_table("All matchups", self.matchup_list))
        return tables

    def _matchups_table(self, title: str, matchups: list[Matchup]) -> TextTable:
        (by, *others), stalls = self.measures, any(each.unfinished for each in self.matchup_list)
        rows = [
            [each.strategy, each.against, *each.rate_cells(by), *(format_percent(each.rate(other)) for other in others)]
            + ([each.unfinished_share] if stalls else [])
            for each in matchups
        ]
        columns = ["one", "against a table of", PLURALS[by], "95% interval", *map(PLURALS.__getitem__, others)]
        columns += ["unfinished"] if stalls else []
        return TextTable(f"{title} (par is {self.par:.2%})", columns, rows, labels=2)

    def footnote(self) -> str:
        if not self.stronger:
            return ""
        return f"Left out as slow, but stronger: {joined(self.stronger)}. Enter one with -s."

    def leading_plots(self) -> list[str]:
        return ["matchups", "win-rates"]

"""An option's one declaration reaches the state and the view, with the type that editors are told."""

from typing import Never, get_type_hints

import pytest

from simulator.games.shiesta import position
from simulator.games.shiesta.rules import FLAGS, OPTIONS, RuleAttributes


@pytest.mark.parametrize("name", FLAGS)
@pytest.mark.parametrize("value", [True, False])
def test_a_flag_reaches_the_view(name, value):
    rules = position("4", rules={name: value}).rules
    expected = {flag: OPTIONS[flag].default for flag in FLAGS} | {name: value}
    assert {flag: getattr(rules, flag) for flag in FLAGS} == expected


def test_the_view_has_exactly_the_declared_attributes_with_their_types():
    rules = position("4").rules
    declared = {name: hint for name, hint in get_type_hints(RuleAttributes).items() if hint is not Never}
    assert {name for name in dir(rules) if not name.startswith("_")} == set(declared)
    assert [name for name, hint in declared.items() if not isinstance(getattr(rules, name), hint)] == []

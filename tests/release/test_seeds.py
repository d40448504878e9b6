"""A released seed keeps its games, in runs, replays, stepped games and environments."""

import pytest

from tests import released
from tests.release import seeds
from tests.release.comparing import differences
from tests.release.recorded import each_of


@pytest.mark.slow
@each_of(*seeds.PARTS)
def test_a_seed_gives_what_it_gave(release, part, name, then):
    assert differences(then, seeds.PARTS[part](name)) == []


@pytest.mark.slow
@each_of("views")
def test_a_view_shows_the_same_values(release, part, name, then):
    assert released.view_values(*name.split(), only=then) == then

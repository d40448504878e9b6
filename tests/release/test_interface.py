"""A program that was written against a release still finds its names, keywords, options and fields."""

import pytest

from tests import released
from tests.release import folders, interface
from tests.release.comparing import differences, lost_fields
from tests.release.recorded import RECORDS, each_of


@each_of("names")
def test_a_public_name_stays(release, part, name, then):
    assert name in interface.exported() or name in interface.ELSEWHERE
    released.assert_name_kept(then, interface.describe(name))


@each_of("handed_out")
def test_an_object_that_users_are_handed_keeps_its_members(release, part, name, then):
    released.assert_name_kept({"members": then}, {"members": interface.members_of(name)})


@each_of("settings")
def test_a_class_of_settings_takes_its_keywords_and_gives_them_back(release, part, name, then):
    kind, values = interface.named(name), {key: interface.sample(name, key) for key in then}
    required = {key: values[key] for key, each in then.items() if each["required"]}
    in_order = [values[key] for key, each in then.items() if each["positional"]]
    by_keyword = {key: values[key] for key, each in then.items() if not each["positional"]}
    for made in (kind(**values), kind(*in_order, **by_keyword)):
        assert {key: getattr(made, key) for key in then} == values
    defaults = {key: each["default"] for key, each in then.items() if each["default"] is not None}
    assert {key: getattr(kind(**required), key) for key in defaults} == defaults


@pytest.mark.slow
@each_of("keywords")
def test_a_function_keeps_its_keywords_and_its_result(release, part, name, then):
    folders.unpack(release)
    result, now = RECORDS[release]["results"][name], interface.result_of(name, then)
    assert [(key, each) for key, names in result.items() for each in names if each not in now[key]] == []


@each_of("commands")
def test_a_command_keeps_its_arguments_and_options(release, part, name, then):
    released.assert_command_kept(then, released.command_line()[name])


@pytest.mark.slow
@each_of("defaults")
def test_a_command_keeps_its_defaults(release, part, name, then):
    assert differences(then, interface.defaults(name)) == []


@pytest.mark.slow
@each_of("documents")
def test_a_document_keeps_its_fields(release, part, name, then):
    folders.unpack(release)
    assert lost_fields(then, released.printed(name)) == []


@each_of("catalogue")
def test_rules_presets_and_strategies_keep_their_defaults(release, part, name, then):
    assert differences(then, released.catalogue(name), free=()) == []


@pytest.mark.parametrize(
    ("now", "found"),
    [
        ({"games": 2, "rate": 0.5, "seats": [1], "length_counts": {"3": 2}, "finding": "New words.", "more": 1}, 0),
        ({"games": 3, "rate": 0.500001, "seats": [1, 2], "length_counts": {"3": 2, "4": 1}, "finding": ""}, 4),
        ({"games": "2", "rate": None, "seats": [True], "length_counts": {}}, 5),
    ],
)
def test_a_changed_document_is_noticed_and_an_added_field_is_not(now, found):
    then = {"games": 2, "rate": 0.5, "seats": [1], "length_counts": {"3": 2}, "finding": "Words."}
    assert len(differences(then, now)) == found


@pytest.mark.parametrize(
    ("now", "is_kept"),
    [("a1 b2 c3", True), ("c3 a1 b2", False), ("a1 b2 a3", False), ("a1 b9 c3", False), ("a1", False)],
)
def test_only_rows_of_new_measures_may_be_appended(now, is_kept):
    def rows(text):
        return [{"measure": name, "value": int(value)} for name, value in text.split()]

    assert (differences(rows("a1 b2"), rows(now)) == []) == is_kept

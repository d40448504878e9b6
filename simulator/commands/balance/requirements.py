"""Reading requirements and the names of measures, as people type them."""

import math
import re
from collections.abc import Mapping, Sequence

from simulator.errors import BadInput, quoted
from simulator.inputs.text import as_list, exact_number, format_value, normalised, normalised_key
from simulator.statistics.criteria import Requirement
from simulator.statistics.measure_names import PERCENTILES, RATES

_FORM = re.compile(r"([^<>=≤≥]+)(<=|>=|[<>=≤≥])(.*)", re.S)
_FORMS = 'Write MEASURE=LOW..HIGH, "MEASURE<=X" or "MEASURE>=X", as in length=60..80. A shell needs the quotes.'


def check_measure(name: str, given: object) -> str:
    """Return the one measure that an option names. Whether the game has it is checked later."""
    if len(names := as_list(given)) != 1 or "," in str(names[0]):
        raise BadInput(f"--{name} takes one measure. Hold any others with --require.")
    if not (measure := _measure_name(names[0])):
        raise BadInput(f"--{name} is empty. Give a measure, such as skill or length.")
    return measure


def check_requirements(name: str, given: object) -> tuple[Requirement, ...]:
    """Return one requirement for each measure, from texts or from a mapping of measures to ranges."""
    merged: dict[str, Requirement] = {}
    for each in map(_read, map(_as_text, given.items()) if isinstance(given, Mapping) else as_list(given)):
        earlier = merged.get(each.measure, each)
        low = max((end for end in (earlier.low, each.low) if end is not None), default=None)
        high = min((end for end in (earlier.high, each.high) if end is not None), default=None)
        merged[each.measure] = Requirement(each.measure, low, high)
        _refuse_contradiction(earlier, each)
        _refuse_contradiction(each, earlier)
    if PERCENTILES.keys() <= merged.keys():
        _refuse_contradiction(*(merged[name] for name in sorted(PERCENTILES, key=PERCENTILES.__getitem__)))
    return tuple(merged.values())


def as_typed(requirement: Requirement) -> str:
    """Return a requirement in the form that --require takes."""
    name, low, high = requirement.measure, format_value(requirement.low), format_value(requirement.high)
    if requirement.low is None:
        return f"{name}<={high}"
    return f"{name}>={low}" if requirement.high is None else f"{name}={low}..{high}"


def notices_on(requirements: Sequence[Requirement]) -> list[str]:
    """Return a notice for each requirement that leaves a mean or a share only one value. Only skill can be below 0."""
    return [
        f"No sample can show that {each.measure} is exactly {format_value(each.high)}, so a table can only fail "
        f"{as_typed(each)} or stay undecided. Allow a little room."
        for each in requirements
        if each.measure not in PERCENTILES and (each.low == each.high or (each.high == 0 and each.measure != "skill"))
    ]


def _refuse_contradiction(lower: Requirement, upper: Requirement) -> None:
    """Raise BadInput if a measure cannot meet `lower` while one that is no smaller meets `upper`."""
    if lower.ends[0] > upper.ends[1]:
        raise BadInput(f"The requirements {as_typed(lower)} and {as_typed(upper)} contradict each other.")


def _measure_name(given: object) -> str:
    return "_".join(normalised_key(given).split())


def _as_text(item: tuple[object, object]) -> str:
    """Return a mapping's entry as a text. Its range is a text such as "60..80" or "<=0.01", or a pair of ends."""
    name, wanted = item
    text = "..".join("" if end is None else str(end) for end in as_list(wanted)).strip()
    return f"{name}{text}" if text.startswith(tuple("<>≤≥")) else f"{name}={text}"


def _read(given: object) -> Requirement:
    def end_of(text: str) -> float | None:
        if not (text := normalised(text)):
            return None
        number = exact_number(text.removesuffix("%"))
        if number is None or not math.isfinite(number):
            raise BadInput(f"In the requirement {quoted(given)}, {quoted(text)} is not a number. {_FORMS}")
        if text.endswith("%") and (measure == "length" or measure in PERCENTILES):
            raise BadInput(f"In the requirement {quoted(given)}, {measure} is no share, so it takes no percentage.")
        return float(number / 100 if text.endswith("%") else number)

    if not (parts := _FORM.fullmatch(str(given).strip())):
        raise BadInput(f"The requirement {quoted(given)} has no range. {_FORMS}")
    name, sign, rest = parts.groups()
    ends = rest.split("..") if sign == "=" else ["", rest] if sign[0] in "<≤" else [rest, ""]
    if len(ends) != 2 or "..." in rest or not "".join(ends).strip():
        raise BadInput(f"The requirement {quoted(given)} has no range. {_FORMS}")
    measure = _measure_name(name)
    requirement = Requirement(measure, *map(end_of, ends))
    if requirement.ends[0] > requirement.ends[1]:
        turned = Requirement(requirement.measure, requirement.high, requirement.low)
        raise BadInput(f"The range of {quoted(given)} is empty. Write {as_typed(turned)}.")
    _refuse_impossible(requirement, given)
    return requirement


def _refuse_impossible(requirement: Requirement, given: object) -> None:
    """Raise BadInput if a range lies outside the measure's possible values, or is a percentage without its sign."""
    name, low, high = requirement.measure, requirement.low, requirement.high
    if name != "skill" and requirement.ends[1] < 0:
        raise BadInput(f"The range of {quoted(given)} is empty, since {name} is never below 0.")
    if name in RATES and (max(abs(low or 0), abs(high or 0)) > 1 or low == 1 or (low, high) == (None, 1)):
        raise BadInput(
            f"In the requirement {quoted(given)}, {name} is a share, so its limits lie below 1. "
            "Write four points as 4% or as 0.04."
        )

"""Which release began a stored run, and what that means for its strategies, which keep the meaning that they had."""

from collections.abc import Mapping
from typing import Any

_TODAYS_MEANING = "1.2"  # the release that last changed how users' code is compiled

# The passes that an older release did not apply to users' code, as keywords of `translation.front_end.Passes`.
PASSES_BY_RELEASE: dict[str, dict[str, Any]] = {
    "1.0": {"desugaring": False, "guards": False, "allowlist": False},
    "1.1": {"allowlist": False},
}


def marks_of(release: str) -> dict[str, Any]:
    """Return the fields of a checkpoint or of origin.json from which `release_of` reads this release."""
    return {"checked": release != "1.0", "compiled_as": release or _TODAYS_MEANING}


def release_of(stored: Mapping[str, Any], local: Mapping[str, Any]) -> str:
    """Return "1.0" or "1.1" if that release began the run, and otherwise an empty string."""
    if not local:  # origin.json is gone. This is the last resort, since a later release may have finished the run.
        if "plain_python" not in stored.get("timing", {}):
            return "1.0"
        return "1.1" if str(stored.get("version")).split(".")[:2] == ["1", "1"] else ""
    if not local.get("checked"):
        return "1.0"
    return "1.1" if local.get("compiled_as", "1.1") == "1.1" else ""

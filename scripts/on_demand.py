"""Lets a clone's .venv start small: a heavy package is installed when it is first imported.

environment.sh runs this file to learn what to install. It also links it into the .venv, whose Python then calls
`install_when_imported` at each start.
"""

import os
import sys

ROOT = os.path.dirname(sys.prefix)  # noqa: PTH120 - importing pathlib would slow every start

# For each module that can wait, the dependency or the extra in pyproject.toml that brings it.
DEFERRED = {name: name for name in ("cmaes", "jinja2", "matplotlib", "pandas", "pyarrow")}
EXTRAS = {"dask": "cluster", "distributed": "cluster", "gymnasium": "rl", "pettingzoo": "rl", "pyspiel": "bench"}


def requirements(wanted: str) -> list[str]:
    """What every command needs, and the deferred dependencies and extras in `wanted`, where `all` is every dependency.

    What is there already is named again, so that pip keeps it within its bounds.
    """
    import re
    import tomllib
    from importlib.machinery import PathFinder
    from pathlib import Path

    project = tomllib.loads(Path(ROOT, "pyproject.toml").read_text(encoding="utf-8"))["project"]
    names = wanted.split(",")
    names += [part for module, part in (DEFERRED | EXTRAS).items() if PathFinder.find_spec(module)]

    def is_needed(requirement: str) -> bool:
        name = re.split(r"[^\w-]", requirement)[0]
        return "all" in names or name not in DEFERRED or name in names

    extras = (each for name, needs in project["optional-dependencies"].items() if name in names for each in needs)
    return [*filter(is_needed, project["dependencies"]), *extras]


class Installer:
    """The last of Python's finders, so it is asked only for a module that is missing."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> object:
        wanted = DEFERRED.get(name) or EXTRAS.get(name)
        if wanted is None or _is_a_librarys_import():
            return None
        import subprocess
        from importlib.machinery import PathFinder

        script = ["bash", "-c", '. "$0" && ensure_environment "$1"', f"{ROOT}/scripts/environment.sh", wanted]
        if subprocess.run(script, check=False).returncode:
            from simulator.errors import CardsimError

            raise CardsimError(f"This needs {name}, which could not be installed. Check the network, and try again.")
        PathFinder.invalidate_caches()
        return PathFinder.find_spec(name)


def _is_a_librarys_import() -> bool:
    """Libraries try each other's imports to see what is there, and can do without."""
    frame = sys._getframe(2)
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(("importlib", "_frozen_importlib")):
        frame = frame.f_back
    return frame.f_code.co_filename.startswith(sys.prefix + os.sep)


def install_when_imported() -> None:
    if Installer not in sys.meta_path:
        sys.meta_path.append(Installer)


if __name__ == "__main__":
    print(*requirements(sys.argv[1]), sep="\n")

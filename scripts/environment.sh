# Sourced by the other scripts. `ensure_environment PARTS` makes $root/.venv and installs what is missing.
# on_demand.py says what the parts are, and asks for more of them as they are imported.
# Stamps are written last, so an install that was cut short is made again.

root=$(cd "$(dirname "$(readlink -f "$0")")/.." && pwd)
venv=$root/.venv
python=$venv/bin/python

is_installed() {
    [ -x "$python" ] && cmp -s "$root/pyproject.toml" "$venv/installed-$1" && [ "$(cat "$venv/home")" = "$root" ]
}

find_python() {
    for candidate in ${PYTHON:-python3 python python3.11 python3.12 python3.13 python3.14}; do
        if "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$candidate"
            return
        fi
    done
    echo "cardsim needs Python 3.11 or later on PATH, or named in \$PYTHON." >&2
    return 1
}

pip_install() {
    compiling=--no-compile  # Python compiles the few modules that are used, unless it is told to keep nothing
    [ -z "${PYTHONDONTWRITEBYTECODE:-}" ] || compiling=--compile
    "$python" -m pip install --quiet --disable-pip-version-check --no-warn-conflicts "$compiling" "$@" </dev/null
}

install_environment() {
    if [ ! -f "$venv/home" ] || [ "$(cat "$venv/home")" != "$root" ] || ! "$python" -c 'import pip' 2>/dev/null; then
        base=$(find_python) || return 1
        "$base" -m venv --clear "$venv" || return 1
    fi
    echo "Installing $1 into $venv. This is done once."
    packages=$("$python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))') || return 1
    "$python" "$root/scripts/on_demand.py" "$1" >"$venv/requirements.txt" || return 1
    before=$(ls "$packages")
    rm -f "$venv/home"  # if pip is killed half way, the next try starts afresh
    if ! pip_install --requirement "$venv/requirements.txt"; then
        # Without a network nothing is touched, and what was there still serves.
        [ "$(ls "$packages")" != "$before" ] || echo "$root" >"$venv/home"
        return 1
    fi
    if ! cmp -s "$root/pyproject.toml" "$venv/installed-cardsim"; then
        pip_install --no-deps --editable "$root" || return 1
        ln -sf "$root/scripts/on_demand.py" "$packages/cardsim_on_demand.py"
        echo 'import cardsim_on_demand; cardsim_on_demand.install_when_imported()' >"$packages/cardsim_on_demand.pth"
        cp "$root/pyproject.toml" "$venv/installed-cardsim"
    fi
    echo "$root" >"$venv/home"
    cp "$root/pyproject.toml" "$venv/installed-$1"
}

ensure_environment() {
    is_installed "$1" 2>/dev/null && return
    (
        # Two first runs at once take turns, where the system has flock.
        if command -v flock >/dev/null; then exec 9>"$root/.venv.lock" && flock 9; fi
        is_installed "$1" 2>/dev/null || install_environment "$1"
    ) >&2 || { echo "Setting up $venv failed. Run this again to retry." >&2; exit 1; }
}

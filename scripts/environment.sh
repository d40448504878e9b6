# Sourced by the launchers. `ensure_environment [EXTRA]` makes $root/.venv, which holds all that any command needs, at
# the versions in constraints.txt. EXTRA names further tools from pyproject.toml, such as `test`.
#
# The stamps are written after pip has finished, so that an install that was cut short is made again:
#   .venv/home             the clone's path. Without it, or if the clone has moved, the environment is made afresh.
#   .venv/installed-EXTRA  the requirements that were installed.

root=$(cd "$(dirname "$(readlink -f "$0")")/.." && pwd)
venv=$root/.venv
python=$venv/bin/python

requirements() {
    cat "$root/pyproject.toml" "$root/constraints.txt"
}

is_intact() {
    [ -x "$python" ] && [ "$(cat "$venv/home" 2>/dev/null)" = "$root" ]
}

is_installed() {
    is_intact && requirements | cmp -s - "$venv/installed-$1"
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

installed_packages() {
    ls "$venv"/lib/python*/site-packages
}

install_environment() {
    local extras=cluster,rl base before
    [ "$1" = core ] || extras+=,$1
    exec 9>"$root/.venv.lock"
    # Version 1.1 left an import hook here. The rest is kept, since it may hold the user's plug-in games.
    rm -f "$venv"/lib/python*/site-packages/cardsim_on_demand.*
    base=$(find_python) || return 1
    # Two first runs at once take turns. The lock lasts until this subshell ends, and macOS has no flock command.
    "$base" -c 'import fcntl; fcntl.flock(9, fcntl.LOCK_EX)' || return 1
    is_installed "$1" && return

    echo "Installing cardsim[$extras] into $venv. This is done once."
    if ! is_intact || ! "$python" -c 'import pip' 2>/dev/null; then
        "$base" -m venv --clear "$venv" || return 1
    fi
    before=$(installed_packages)
    rm -f "$venv/home"
    # Python compiles the few modules that are used much sooner than pip compiles them all.
    if ! "$python" -m pip install --quiet --disable-pip-version-check --no-compile \
        --constraint "$root/constraints.txt" --editable "$root[$extras]" </dev/null; then
        # Without a network nothing is touched, and what was there still serves.
        [ "$(installed_packages)" != "$before" ] || echo "$root" >"$venv/home"
        return 1
    fi
    requirements | cmp -s - "$venv/installed-core" || rm -f "$venv"/installed-*
    requirements | tee "$venv/installed-core" >"$venv/installed-$1"
    echo "$root" >"$venv/home"
}

ensure_environment() {
    if ! is_installed "${1:-core}" && ! (install_environment "${1:-core}") >&2; then
        echo "Setting up $venv failed. Run this again to retry." >&2
        exit 1
    fi
    if [ -n "${PYTHONDONTWRITEBYTECODE:-}" ]; then
        # Every start would compile the libraries again. Their bytecode is kept, but none of it beside any source.
        unset PYTHONDONTWRITEBYTECODE
        export PYTHONPYCACHEPREFIX=$venv/bytecode
    fi
}

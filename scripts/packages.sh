# shellcheck shell=bash
# Sourced by scripts/lab and scripts/test: installs the Debian packages that are missing.

say() { printf '%s\n' "$*" >&2; }

is_installed() { [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null) == installed ]]; }

# install_packages PACKAGE...: says so first. Where it cannot install them, it names them and fails.
install_packages() {
    local as_root=()
    (($#)) || return 0
    if ((EUID != 0)); then
        as_root=(sudo)
        [[ -t 0 ]] || as_root+=(--non-interactive)
    fi
    if command -v apt-get >/dev/null && command -v "${as_root[0]:-env}" >/dev/null; then
        say "Installing with ${as_root[0]:+sudo }apt-get: $*"
        local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o Dpkg::Use-Pty=0)
        "${apt[@]}" update >&2 || say "The package lists could not be updated; trying with the old ones."
        "${apt[@]}" install --yes --no-install-recommends "$@" >&2 && return
    fi
    say "These packages are missing and could not be installed: $*"
    say "Install them (the names are Debian's), and run this again."
    return 1
}

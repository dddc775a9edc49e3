# shellcheck shell=bash
# Sourced by scripts/lab and scripts/test: installs the packages that are missing, or names them.

say() { printf '%s\n' "$*" >&2; }
has() { command -v "$1" >/dev/null; }
is_installed() { [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null) == installed ]]; }

# What the lab can need, and the packages that bring it. A comma joins several; of those that | parts, apt takes the
# first that it knows.
perf_for_apt=linux-perf
if grep -qsi '^ID.*=.*ubuntu' /etc/os-release; then perf_for_apt="linux-tools-$(uname -r)|linux-tools-generic"; fi
package_table="
need       apt                    dnf                             pacman         apk                  brew              pkg
compiler   gcc,libc6-dev          gcc                             gcc            gcc,musl-dev         gcc               gcc
cmake      cmake                  cmake                           cmake          cmake                cmake             cmake-core
make       make                   make                            make           make                 make              gmake
nasm       nasm                   nasm                            nasm           nasm                 nasm              nasm
perf       $perf_for_apt          perf                            perf           perf                 -                 -
llvm       llvm-19|llvm           llvm                            llvm           llvm                 llvm              llvm
yosys      yosys                  yosys                           yosys          yosys                yosys             yosys
python     python3,python3-venv   python3                         python         python3              python            python3
benchmark  g++,libbenchmark-dev   gcc-c++,google-benchmark-devel  gcc,benchmark  g++,benchmark-dev    google-benchmark  benchmark
"

# packages_for COLUMN NEED...: prints the packages in that column of the table, where apt's is 1.
packages_for() {
    local row
    while read -ra row; do
        [[ ${row[0]:-} && " ${*:2} " == *" ${row[0]} "* && ${row[$1]} != - ]] && printf ' %s' "${row[$1]//,/ }"
    done <<<"$package_table"
    echo
}

known_to_apt() {
    local name
    for name in ${1//|/ }; do
        [[ $1 == *\|* ]] && LC_ALL=C apt-cache policy "$name" 2>/dev/null | grep -q 'Candidate: [^(]' && break
    done
    echo "$name"
}

# install_packages PACKAGE...: says so first. Where it cannot install them, it names them and fails.
install_packages() {
    local as_root=() names=() name
    (($#)) || return 0
    if ((EUID != 0)); then
        as_root=(sudo)
        [[ -t 0 ]] || as_root+=(--non-interactive)
    fi
    local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o Dpkg::Use-Pty=0)
    if has apt-get && has "${apt[0]}"; then
        say "Installing with ${as_root[0]:+sudo }apt-get: ${*//|/ or }"
        "${apt[@]}" update >&2 || say "The package lists could not be updated; trying with the old ones."
    fi
    for name in "$@"; do names+=("$(known_to_apt "$name")"); done
    has apt-get && has "${apt[0]}" && "${apt[@]}" install --yes --no-install-recommends "${names[@]}" >&2 && return
    say "These packages are missing and could not be installed: ${names[*]}"
    say "Install them (the names are apt's), and run this again."
    return 1
}

# provide NEED...: installs them with apt. Elsewhere it gives the command for the package manager at hand, or for each.
provide() {
    local commands=(- "apt-get install" "dnf install" "pacman -S" "apk add" "brew install" "pkg install") column columns=()
    local packages
    (($#)) || return 0
    if has apt-get; then
        read -ra packages < <(packages_for 1 "$@")
        install_packages "${packages[@]}"
        return
    fi
    for column in 2 3 4 5 6; do has "${commands[column]% *}" && columns+=("$column"); done
    [[ ${columns[0]:-} ]] || columns=(1 2 3 4 5 6)
    say "Missing: $*. To install that, run one of these, and then this again:"
    for column in "${columns[@]}"; do
        packages=("$(packages_for "$column" "$@")")
        if [[ ${packages[0]} ]]; then say "    ${commands[column]}${packages[0]//|/ or }"; else say "    (${commands[column]% *} has none)"; fi
    done
    return 1
}

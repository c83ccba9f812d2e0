# shellcheck shell=bash
# What the parts of CI share. Each part sources this first, and installs what it needs besides Rust, on Debian.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$root/target}
# A server's one build has no use for what makes the next one quicker, nor for a debugger.
if [[ ${CI:-} ]]; then export CARGO_INCREMENTAL=0 CARGO_PROFILE_DEV_DEBUG=false; fi
cache=${XDG_CACHE_HOME:-$HOME/.cache}/pystats-ci
mkdir -p "$cache"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Runs a command while holding the named lock. Parts run side by side, and share what they install.
locked() (
    # Bash drops this option inside $(...).
    set -e
    exec 9> "$cache/$1.lock"
    flock 9
    "${@:2}" 9>&-
)

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

apt_install() {
    local package missing=()
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2> /dev/null) == installed ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    locked apt as_root apt-get update -qq >&2
    locked apt as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" > /dev/null
}

# Usage: cached NAME COMMAND...
# Prints a folder in the cache. Unless that is complete, the command fills it first, and gets it as its last argument.
cached() {
    locked "$1" fill_once "$@"
}

fill_once() {
    local folder=$cache/$1
    if [[ ! -e $folder/built ]]; then
        rm -rf "$folder"
        "${@:2}" "$folder" >&2
        touch "$folder/built"
    fi
    echo "$folder"
}

# Usage: conda_env NAME PACKAGE...
# Prints the prefix of an environment with these packages of conda-forge.
conda_env() {
    cached "$1" locked conda micromamba create --quiet --yes --channel conda-forge "${@:2}" --prefix
}

# Prints the folder of the programs in requirements.txt.
python_tools() {
    cached "tools-$(cksum < "$root/.ci/requirements.txt" | cut -d' ' -f1)" install_python_tools | sed 's|$|/bin|'
}

install_python_tools() {
    python3 -c 'import ensurepip' 2> /dev/null || apt_install python3-venv
    python3 -m venv "$1"
    "$1/bin/pip" install --quiet --disable-pip-version-check --requirement "$root/.ci/requirements.txt"
}

install_node_packages() {
    command -v npm > /dev/null || apt_install npm
    local folder=$root/tests/browser
    [[ $folder/node_modules/.package-lock.json -nt $folder/package-lock.json ]] || npm --prefix "$folder" ci --silent
}

# Usage: unpack_cpython FOLDER
# Unpacks upstream's 3.13 from Debian's source package, and installs what building it takes.
unpack_cpython() {
    local download
    apt_install build-essential debian-archive-keyring libffi-dev libssl-dev xz-utils zlib1g-dev
    download=$(cached cpython-source download_cpython)
    mkdir -p "$1"
    tar -xf "$download"/python3.13_*.orig.tar.xz -C "$1" --strip-components 1 --no-same-owner
}

# Asks the mirror that apt already uses, with lists of its own so that the machine's configuration stays as it is.
download_cpython() {
    local mirror lists=$work/apt
    locked apt as_root apt-get update -qq
    # shellcheck disable=SC2016 # apt expands this.
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
    mkdir -p "$1" "$lists"/{lists/partial,parts}
    echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror trixie main" > "$lists/sources.list"
    local apt=(apt-get -qq -o "APT::Sandbox::User=$(id -un)" -o "Dir::Cache=$lists" -o "Dir::State::Lists=$lists/lists"
        -o "Dir::Etc::SourceList=$lists/sources.list" -o "Dir::Etc::SourceParts=$lists/parts")
    "${apt[@]}" update
    (cd "$1" && "${apt[@]}" source --download-only python3.13)
}

# Prints the tree of CPython 3.13, built in place with --enable-pystats. Parts share it, so none may change it.
real_cpython() {
    cached cpython-3.13 build_cpython
}

build_cpython() {
    echo "Building CPython in $1"
    unpack_cpython "$1"
    (cd "$1" && ./configure --enable-pystats --disable-test-modules && make -j"$(nproc)" OPT='-DNDEBUG -O1') \
        &> "$work/build.log" || { tail -40 "$work/build.log" && return 1; }
}

# Usage: exits_with STATUS COMMAND...
# Leaves what the command printed in ./output.
exits_with() {
    local status=0
    "${@:2}" &> output || status=$?
    ((status == $1)) || { cat output && echo "exit status $status, not $1: ${*:2}" && return 1; }
}

# Sourced by the other scripts. It goes to the checkout, and provides the means to install what is missing.
# shellcheck shell=bash

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

cache=${XDG_CACHE_HOME:-$HOME/.cache}/probe-workbench
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$cache/target}
PATH=$cache/node/bin:$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
mkdir -p "$cache" "$CARGO_TARGET_DIR"

say() { printf '==> %s\n' "$*" >&2; }
fail() { printf 'error: %s\n' "$*" >&2; exit 1; }

# Whether version $1 is $2 or later.
at_least() { [ "$(printf '%s\n' "$2" "$1" | sort -V | head -n 1)" = "$2" ]; }

need_packages() {
    if ! command -v apt-get >/dev/null; then
        say "This system has no apt-get. If the next step fails, install its equivalents of: $*"
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    say "Installing with apt-get: ${missing[*]}"
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

need_rust() {
    local wanted
    wanted=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
    need_packages build-essential pkg-config libssl-dev
    if ! command -v cargo >/dev/null; then
        need_packages ca-certificates curl
        say "Installing Rust with rustup, into ~/.cargo and ~/.rustup"
        curl --proto '=https' -fsSL https://sh.rustup.rs | sh -s -- -y --no-modify-path
    fi
    if ! at_least "$(cargo --version | cut -d ' ' -f 2)" "$wanted"; then
        command -v rustup >/dev/null || fail "this needs Rust $wanted or later, and there is no rustup to fetch it with"
        say "Installing Rust $wanted with rustup, beside your default toolchain"
        rustup toolchain install "$wanted"
        export RUSTUP_TOOLCHAIN=$wanted
    fi
    # Cargo tells checkouts apart by file times alone, and would take another one's build for this one's.
    if [ "$(cat "$CARGO_TARGET_DIR/checkout" 2>/dev/null)" != "$PWD" ]; then
        find src-tauri -name '*.rs' -exec touch {} +
        printf '%s\n' "$PWD" >"$CARGO_TARGET_DIR/checkout"
    fi
}

need_node() {
    local version=v22.12.0 platform
    command -v npm >/dev/null && at_least "$(node --version)" v20.19.0 && return
    need_packages ca-certificates curl
    platform=$(uname -s | tr '[:upper:]' '[:lower:]')-$(uname -m | sed 's/x86_64/x64/; s/aarch64/arm64/')
    say "Installing Node.js $version into $cache/node"
    mkdir -p "$cache/node"
    curl --proto '=https' -fsSL "https://nodejs.org/dist/$version/node-$version-$platform.tar.gz" |
        tar -xz -C "$cache/node" --strip-components 1
}

need_window() {
    need_packages libwebkit2gtk-4.1-dev librsvg2-dev
    need_node
    if [ ! node_modules/.package-lock.json -nt package-lock.json ]; then
        say "Installing the window's npm packages into node_modules"
        npm ci --no-audit --no-fund >&2
    fi
}

need_window_driver() {
    need_packages xvfb webkit2gtk-driver xdotool
}

# The tests run a Podman service of their own, on images that they make from these packages.
need_containers() {
    need_packages podman runc busybox-static debootstrap ca-certificates
    # Podman needs these when it does not run as root.
    [ "$(id -u)" = 0 ] || need_packages uidmap slirp4netns fuse-overlayfs
}

# Sets $python to an interpreter with the packages of the reference analyses in folder $1.
need_reference_python() {
    python=$cache/venv/bin/python
    export PYTHONDONTWRITEBYTECODE=1
    [ -f "$1/analyses.py" ] || fail "$1 does not hold the reference analyses"
    "$python" -c 'import matplotlib, pandas, scipy' 2>/dev/null && return
    python3 -c 'import ensurepip' 2>/dev/null || need_packages python3 python3-venv
    say "Installing NumPy, SciPy, pandas and Matplotlib into $cache/venv"
    python3 -m venv --clear "$cache/venv"
    "$python" -m pip install --quiet numpy scipy pandas matplotlib
}

# Adds what the reference filter and PyDriller need.
need_peer_python() {
    need_reference_python "$1"
    "$python" -c 'import huggingface_hub, onnxruntime, pydriller, tokenizers' 2>/dev/null && return
    say "Installing ONNX Runtime, Tokenizers and PyDriller into $cache/venv"
    # The reference filter calls methods that later releases of Tokenizers lack.
    "$python" -m pip install --quiet huggingface_hub onnxruntime pydriller 'tokenizers==0.22.*'
}

#!/usr/bin/env bash
# Installs what is missing, builds the kiln command into build/, and runs it with these arguments.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$(readlink -f "$0")")/setup.sh"

kiln=tools/cli/kiln

build() {
    want_build_tools
    install_missing
    if [[ ! -e $root/build/build.ninja ]]; then
        say "building in $root/build"
        configure "$root/build"
    fi
    quietly ninja -C "$root/build" "$kiln"
}

# Runs that start together take turns to build.
{
    flock 9
    build
    if [[ -e /dev/nvidiactl && $("$root/build/$kiln" devices) == *"no NVRTC"* ]]; then
        # shellcheck disable=SC2119 # NVRTC alone will do
        provide_toolkit || say "NVRTC could not be had from micromamba or pip"
    fi
} 9<"$root/meson.build" </dev/null >&2

exec "$root/build/$kiln" "$@"

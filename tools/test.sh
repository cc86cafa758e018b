#!/usr/bin/env bash
# Installs what the tests need, builds into build/, and runs them. Arguments go to `meson test`:
# tools/test.sh --suite cache.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$(readlink -f "$0")")/setup.sh"

provide_for_tests
configure "$root/build" "${test_options[@]}"
ninja -C "$root/build"
run_tests "$root/build" "$@"

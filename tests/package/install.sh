# shellcheck shell=bash
meson setup build-install -Dtests=disabled --prefix="$PREFIX"
meson install -C build-install

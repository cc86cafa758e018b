# shellcheck shell=bash
meson setup build-install -Dtests=disabled --prefix="$PREFIX" --libdir=lib
meson install -C build-install

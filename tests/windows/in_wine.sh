#!/usr/bin/env bash
# Runs a command with a new Wine prefix, whose user and temporary folders have spaces and letters
# that no single 8-bit code page holds. Wine's opencl.dll passes its calls to the host's drivers.
set -euo pipefail
WINEPREFIX=$(mktemp -d)
export WINEPREFIX USER='Zoë Иванова 日本' LC_ALL=C.UTF-8 WINEDEBUG=-all
export WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe=' # nothing to download, and no menus
unset DISPLAY WAYLAND_DISPLAY
trap 'wineserver --kill; wineserver --wait; rm -rf "$WINEPREFIX"' EXIT
wineserver --persistent
wineboot --init >"$WINEPREFIX/boot.log" 2>&1 || { cat "$WINEPREFIX/boot.log" >&2; exit 1; }
"$@"

#!/usr/bin/env bash
# Installs the build in $1, moves the prefix, and builds an example against it in three ways.
set -euo pipefail
examples=$(cd "$(dirname "$0")/../examples" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cmake --install "$1" --prefix "$work/first" >/dev/null
mv "$work/first" "$work/prefix"
cd "$work"
cp "$examples/vector_add.c" "$examples/add.cl" .

expect() { # the output, then the command
    local output
    output=$("${@:2}")
    [ "$output" = "$1" ] || { echo "${*:2} printed \"$output\", not \"$1\"" >&2; exit 1; }
}
sum="16383 + 32766 = 49149"

expect "0,1,2" prefix/bin/cleat iota 1x3
expect "0,1,2" prefix/bin/cleat check -- prefix/bin/cleat iota 1x3

PKG_CONFIG_PATH=$(dirname "$(find "$work/prefix" -name cleat.pc)")
export PKG_CONFIG_PATH
libdir=$(pkg-config --variable=libdir cleat)
read -ra flags <<<"$(pkg-config --cflags --libs cleat)"
cc -std=c11 -Wall -Wextra -pedantic -Werror vector_add.c "${flags[@]}" -o by_pkg_config
expect "$sum" env LD_LIBRARY_PATH="$libdir:${LD_LIBRARY_PATH:-}" ./by_pkg_config

cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.21)
project(user C)
find_package(cleat 0.1 REQUIRED)
foreach(library cleat cleat_static)
  add_executable(by_${library} vector_add.c)
  target_link_libraries(by_${library} cleat::${library})
endforeach()
END
cmake -S . -B out -G Ninja -DCMAKE_PREFIX_PATH="$work/prefix" >/dev/null
cmake --build out >/dev/null
expect "$sum" out/by_cleat
expect "$sum" out/by_cleat_static

# The shared library exports the headers' functions, and nothing else.
declared=$(cat prefix/include/cleat/*.h | tr '\n' ' ' | grep -oP 'CLEAT_API [^;(#]*\Kcleat_\w+(?=\()' | sort -u)
expect "$declared" bash -c "nm -D --defined-only '$libdir/libcleat.so' | awk '{print \$3}' | sort -u"

#!/usr/bin/env bash
# The shared library $1 exports the functions in exports.txt, which are those that the headers
# declare. A name that leaves the list breaks programs that are already built.
set -euo pipefail
cd "$(dirname "$0")"
compare() { diff -u --label exports.txt <(sort exports.txt) --label "$1" <(sort -u); }

nm -D --defined-only "$1" | awk '{print $3}' | compare "the library"
cat ../include/cleat/*.h | tr '\n' ' ' | grep -oP 'CLEAT_API [^;(#]*\Kcleat_\w+(?=\()' | compare "the headers"

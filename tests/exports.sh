#!/usr/bin/env bash
# The shared library $1 exports the functions in interface.txt, and nothing else.
set -euo pipefail
listed=$(grep -oP '^function .*?\K\w+(?=\()' "$(dirname "$0")/interface.txt" | sort)
nm -D --defined-only "$1" | awk '{print $3}' | sort |
    diff -u --label interface.txt <(echo "$listed") --label "the library" -

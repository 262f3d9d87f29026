#!/usr/bin/env bash
# Builds the library and threads_test.c with ThreadSanitizer into build-threads/, and runs the test.
set -euo pipefail
cd "$(dirname "$0")/.."
build=$PWD/build-threads
cmake -S . -B "$build" -G Ninja -DCLEAT_SANITIZE=thread -DCLEAT_CLI=OFF --log-level=WARNING >/dev/null
cmake --build "$build" --target threads_test -- --quiet

# Older sanitizers cannot place their shadow where the kernel randomises addresses widely.
launcher=()
if setarch -R true 2>/dev/null; then launcher=(setarch -R); fi
CLEAT_CACHE=$build/cache "${launcher[@]}" "$build/tests/threads_test"

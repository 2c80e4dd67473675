#!/usr/bin/env bash
# Builds build/sandbox.wasm, which runs operators' templates within a bound on memory and on steps.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/lib/tools.sh
need_node
need_rust

# A quarter of what an isolate may use. src/worker/js/sandbox.js names this in its error.
max_memory=$((32 << 20))

features=(--enable-{bulk-memory,multivalue,mutable-globals,nontrapping-float-to-int,reference-types,sign-ext})
stage=$(mktemp -d)
trap 'rm -r "$stage"' EXIT

cargo rustc --profile sandbox --package anteroom-sandbox --target "$wasm_target" -- \
  -C link-arg=--max-memory=$max_memory
compiled=${CARGO_TARGET_DIR:-target}/$wasm_target/sandbox/anteroom_sandbox.wasm

# Copies become loops, so that their length counts. Then each function and loop calls the meter.
wasm-opt "${features[@]}" --strip-debug --strip-producers -Os "$compiled" --output "$stage/small.wasm"
wasm-opt "${features[@]}" --llvm-memory-copy-fill-lowering --log-execution=meter \
  "$stage/small.wasm" --output "$stage/calling.wasm"
wasm-merge "${features[@]}" "$stage/calling.wasm" sandbox src/sandbox/meter.wat meter \
  --output "$stage/metered.wasm"
mkdir -p build
wasm-opt "${features[@]}" -Os "$stage/metered.wasm" --output build/sandbox.wasm

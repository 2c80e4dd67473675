#!/usr/bin/env bash
# Runs each fuzz target for FUZZ_SECONDS. A failing input is saved under tests/fuzz/artifacts.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/lib/tools.sh

need_rust
have c++ || fail "install a C++ compiler, which libFuzzer is built with"
need_crate cargo-fuzz cargo-fuzz 0.13.2

# Sanitizers need nightly Rust, and the parsers have no unsafe code for them to check.
for target in $(cargo fuzz list --fuzz-dir tests/fuzz); do
  say "fuzzing $target"
  cargo fuzz run --fuzz-dir tests/fuzz --dev --sanitizer none "$target" -- \
    -max_total_time="${FUZZ_SECONDS:-10}" -dict=tests/fuzz/words.dict -verbosity=0 -print_final_stats=1
done

#!/usr/bin/env bash
# Builds build/rehearse.wasm, the simulator that `anteroom rehearse` runs, unless it has been built from the same content.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/lib/tools.sh

inputs=$(checksum Cargo.toml Cargo.lock scripts/build-rehearse.sh cli/rehearse/options.json \
  public/locales/en.json src/lib.rs src/{edge,engine,host,rehearsal,sim})
[[ -f build/rehearse.wasm && $(cat build/.rehearse-inputs 2>/dev/null) == "$inputs" ]] && exit

need_rust
# The library itself is the module, so only what a rehearsal calls is compiled, and the Worker's
# build of the dependencies serves for this too. A large sale needs speed more than a small file.
cargo rustc --release --lib --crate-type cdylib --features rehearse --target "$wasm_target" -- \
  -C opt-level=3 -C strip=symbols

# A rehearsal may be starting, and must not read a file that is half written.
mkdir -p build
cp "${CARGO_TARGET_DIR:-target}/$wasm_target/release/anteroom.wasm" "build/rehearse-$$"
mv "build/rehearse-$$" build/rehearse.wasm
echo "$inputs" >build/.rehearse-inputs

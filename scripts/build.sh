#!/usr/bin/env bash
# Builds build/index.js, its Wasm and the rehearsal's, skipping each step that has already been run on the same content.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/lib/tools.sh

# The Worker has neither the simulator nor the rehearsal.
worker_sources=(src -not -path 'src/sim/*' -not -path 'src/rehearsal/*')

# Function names are a tenth of the upload, and only a profile needs them.
names=--strip-debug
[[ ${PROFILE:-} == 1 ]] && names=--debuginfo

# Binds and optimises one module of src/wasm: finish_module NAME
finish_module() {
  # Another build may be running, and must not read a file that is half written.
  local stage=$PWD/build/wasm/stage-$$-$1
  worker-build "src/wasm/$1" --release --no-opt --out-dir "$stage"
  # Inlining would have a fresh isolate compile code that it does not run. Like functions side by
  # side compress better.
  wasm-opt -Os --skip-pass=inlining-optimizing --reorder-functions-by-name "$names" \
    --enable-{exception-handling,reference-types,multivalue,bulk-memory} \
    "$stage/index_bg.wasm" --output "$stage/index_bg.wasm"
  mkdir -p "build/wasm/$1"
  mv "$stage"/{index.js,index_bg.wasm} "build/wasm/$1"
  rm -r "$stage"
}

wasm_inputs="$names $(checksum Cargo.toml Cargo.lock scripts/build.sh public/locales/en.json public/waiting/*.html "${worker_sources[@]}")"
if [[ $(cat build/wasm/.inputs 2>/dev/null) != "$wasm_inputs" ]]; then
  need_worker_build
  # worker-build would compile the modules in just this way, but one after the other.
  WASM_BINDGEN_USE_JS_SYS=1 cargo build --release --target "$wasm_target" --lib \
    --package anteroom-edge --package anteroom-objects
  finish_module edge &
  finish_module objects
  wait $!
  echo "$wasm_inputs" >build/wasm/.inputs
fi

sandbox_inputs=$(checksum Cargo.toml Cargo.lock scripts/build-sandbox.sh src/sandbox)
if [[ ! -f build/sandbox.wasm || $(cat build/.sandbox-inputs 2>/dev/null) != "$sandbox_inputs" ]]; then
  scripts/build-sandbox.sh
  echo "$sandbox_inputs" >build/.sandbox-inputs
fi

scripts/build-rehearse.sh

inputs=$(checksum build/wasm/.inputs public scripts/bundle.js package-lock.json)
if [[ ! -f build/index.js || $(cat build/.inputs 2>/dev/null) != "$inputs" ]]; then
  need_node
  node scripts/bundle.js
  echo "$inputs" >build/.inputs
fi

cp docs/reference/event.schema.json build/

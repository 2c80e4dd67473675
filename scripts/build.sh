#!/usr/bin/env bash
# Builds build/index.js, unless it was already built from the same content.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/lib/tools.sh

# public/ counts because it is embedded in the Wasm; the host-only programs and simulator do not.
inputs=$(
  find Cargo.toml Cargo.lock src public scripts/build.sh \
    -type f -not -path 'src/bin/*' -not -path 'src/sim/*' -exec cksum {} + | LC_ALL=C sort | cksum
)
[[ -f build/index.js && $(cat build/.inputs 2>/dev/null) == "$inputs" ]] && exit

need_worker_build
# worker-build locks its folder and stages its output, so two builds at once take turns.
worker-build --release --out-dir build/wasm
esbuild src/platform/entry.js --bundle --format=esm --log-level=warning --outfile=build/index.js \
  '--alias:#wasm=./build/wasm/index.js' '--external:cloudflare:*' '--external:*.wasm'
cp build/wasm/index_bg.wasm build/
echo "$inputs" >build/.inputs

#!/usr/bin/env bash
# Runs a command with the named tools installed and on PATH: with.sh TOOL... -- COMMAND
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/lib/tools.sh

while [[ $1 != -- ]]; do
  "need_$1"
  shift
done
exec "${@:2}"

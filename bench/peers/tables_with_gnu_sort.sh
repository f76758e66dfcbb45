#!/usr/bin/env bash
set -euo pipefail

{
  read -r header
  echo "$header"
  LC_ALL=C sort --field-separator=, --key=2,2 --key=3,3r --key=1,1n --buffer-size=25% --parallel="$(nproc)"
} <"$1" >"$3"

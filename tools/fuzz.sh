# shellcheck shell=bash
# Sourced by ./dev.

# fuzz_one PROGRAM SECONDS TARGET. What it learns is kept for the next time.
fuzz_one() {
  local corpus=$MILLRACE_CACHE/fuzz/$3 log=${1%/bin/*}/fuzz/$3
  mkdir -p "$corpus" "${log%/*}"
  if "$1" "$3" "$corpus" -max_total_time="$2" -max_len=4096 -timeout=30 -rss_limit_mb=4096 -artifact_prefix="$log-" >"$log.log" 2>&1; then
    echo "$3: $(tail -1 "$log.log")"
  else
    echo "$3: a finding; see $log.log"
    return 1
  fi
}

# run_fuzzers PROGRAM [--minutes N] [TARGETS...]: one to a core.
run_fuzzers() {
  local program=$1 minutes=20
  shift
  if [[ ${1-} == --minutes ]]; then
    minutes=$2
    shift 2
  fi
  export -f fuzz_one
  if (($# == 0)); then "$program"; else printf '%s\n' "$@"; fi |
    xargs -n 1 -P "$(nproc)" bash -c 'fuzz_one "$@"' fuzz "$program" $((minutes * 60))
}

# shellcheck shell=bash
# The tests of the designer's page, in the system's Chromium.

install_chromium() {
  local as_root=()
  command -v apt-get >/dev/null || fail "the browser tests need Chromium; put it on the path, or set MILLRACE_CHROMIUM"
  ((EUID == 0)) || as_root=(sudo)
  echo "dev: installing Debian's chromium for the browser tests" >&2
  { "${as_root[@]}" apt-get update -qq &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends chromium fonts-liberation; } \
    >&2 || fail "could not install chromium; put it on the path, or set MILLRACE_CHROMIUM"
}

find_chromium() {
  command -v chromium || command -v chromium-browser || command -v google-chrome
}

# run_browser_tests PROGRAM ARGUMENTS...: the arguments go to Playwright.
run_browser_tests() (
  [[ -n ${MILLRACE_CHROMIUM-} ]] || find_chromium >/dev/null || install_chromium
  MILLRACE_CHROMIUM=${MILLRACE_CHROMIUM:-$(find_chromium)}
  export MILLRACE_CHROMIUM MILLRACE_PROGRAM=$1
  web/install_packages.sh "$MILLRACE_CACHE"
  cd web
  node_modules/.bin/playwright test "${@:2}"
)

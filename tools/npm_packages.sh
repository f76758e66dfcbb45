# shellcheck shell=bash
# What conda-forge lacks comes from its makers' npm packages. npm itself is in the build environment.

azurite=azurite@3.37.0

# ensure_azurite ENVIRONMENT
ensure_azurite() {
  (
    flock 9
    [[ -f $1/.$azurite ]] && exit
    npm install --global --prefix "$1" --silent --no-audit --no-fund --ignore-scripts "$azurite" >&2 ||
      fail "could not install $azurite"
    touch "$1/.$azurite"
  ) 9>"$cache/environments.lock"
}

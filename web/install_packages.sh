#!/usr/bin/env bash
# install_packages.sh CACHE: installs the page's packages once for all clones, and links web/node_modules to them.
set -euo pipefail
mkdir -p "$1"
cache=$(realpath "$1")
cd "$(dirname "${BASH_SOURCE[0]}")"
packages=$cache/web-$(sha256sum <package-lock.json | cut -c1-12)

(
  flock 9
  [[ -f $packages/.complete ]] && exit
  echo "installing the packages of $PWD/package.json in $packages" >&2
  mkdir -p "$packages"
  cp .npmrc package.json package-lock.json "$packages"
  npm ci --prefix "$packages" --loglevel=error >&2
  touch "$packages/.complete"
) 9>"$cache/web.lock"

[[ $(readlink node_modules) == "$packages/node_modules" ]] && exit
rm -rf node_modules
ln -s "$packages/node_modules" node_modules

# shellcheck shell=bash
# Makes the conda environments that ./dev works in. They live in one cache folder, which all clones share.

cache=$(realpath -m "${MILLRACE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/millrace}")
micromamba_archive=https://github.com/mamba-org/micromamba-releases/releases/latest/download/micromamba-linux-64.tar.bz2

fail() {
  echo "dev: $*" >&2
  exit 1
}

download_micromamba() {
  local url=${MILLRACE_MICROMAMBA_URL:-$micromamba_archive} unpacked=$cache/micromamba.partial
  local fetch=(curl --fail --silent --show-error --location --connect-timeout 30)
  command -v curl >/dev/null || fetch=(wget --quiet --timeout=30 --output-document=-)
  echo "dev: no micromamba, mamba or conda is on the path; getting $url" >&2
  mkdir -p "$unpacked"
  "${fetch[@]}" "$url" >"$unpacked/archive" ||
    fail "could not get micromamba; install it, or set MILLRACE_MICROMAMBA_URL to a copy of its archive"
  tar -xf "$unpacked/archive" -C "$unpacked" bin/micromamba || fail "could not unpack micromamba; is bzip2 installed?"
  mv "$unpacked/bin/micromamba" "$cache/micromamba"
  rm -r "$unpacked"
}

run_conda_tool() {
  local tool
  for tool in micromamba mamba conda; do
    if command -v "$tool" >/dev/null; then
      "$tool" "$@"
      return
    fi
  done
  [[ -x $cache/micromamba ]] || download_micromamba
  MAMBA_ROOT_PREFIX=$cache/packages "$cache/micromamba" "$@"
}

# environment_path NAME FILE: a changed file names a new environment.
environment_path() {
  echo "$cache/$1-$(sha256sum <"$2" | cut -c1-12)"
}

# ensure_environment PATH FILE. An environment cannot be made elsewhere and renamed, so a mark says that it is whole.
ensure_environment() {
  [[ -f $1/.complete ]] && return
  [[ $(uname -sm) == "Linux x86_64" ]] || fail "millrace builds on Linux for x86-64 only"
  mkdir -p "$cache"
  (
    flock 9
    [[ -f $1/.complete ]] && exit
    echo "dev: installing the packages of $2 in $1" >&2
    rm -rf "$1"
    CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true run_conda_tool env create --quiet --prefix "$1" --file "$2" \
      >&2 </dev/null || fail "could not install the packages of $2"
    touch "$1/.complete"
  ) 9>"$cache/environments.lock"
}

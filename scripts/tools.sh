# Shared by the scripts: the tools under .tools, and Debian's packages.
# shellcheck shell=sh
PATH=$PWD/.tools/python/bin:$PWD/.tools/node_modules/.bin:$PWD/.tools/bin:$PATH
missing=

# need PROGRAM PACKAGE
need() {
    command -v "$1" > /dev/null || missing="$missing $2"
}

install_missing() {
    [ -n "$missing" ] || return 0
    command -v apt-get > /dev/null || { echo "Install these, or your system's equivalents:$missing" >&2; exit 1; }
    sudo=$([ "$(id -u)" = 0 ] || echo sudo)
    $sudo apt-get update -qq
    # shellcheck disable=SC2086
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
}

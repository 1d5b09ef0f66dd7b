#!/usr/bin/env bash
# Put prometheus and promtool in .local/bin, unless they are on PATH. Debian's package is unpacked,
# not installed: that needs no root, and installing would start a server on every interface.
set -euo pipefail

home=$(cd "$(dirname "$0")/../.." && pwd)/.local
PATH=$home/bin:$PATH command -v prometheus >/dev/null && exit 0

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
if ! apt-get -qq download prometheus 2>/dev/null; then
  echo "Prometheus is missing. Put it on PATH, or on Debian and Ubuntu run apt-get update." >&2
  exit 2
fi
dpkg-deb --extract prometheus_*.deb .
mkdir -p "$home/bin"
mv usr/bin/promtool usr/bin/prometheus "$home/bin"

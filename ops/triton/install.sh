#!/usr/bin/env bash
# Put a real Triton server in .local/triton, from NVIDIA's own wheel. Linux only; no GPU needed.
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
python=$root/.venv/bin/python
home=$root/.local/triton
stub=$home/server/backends/python/triton_python_backend_stub
[ -x "$stub" ] && exit 0

ask() { "$1" -c "from sysconfig import *; print($2)"; }
version=$(ask "$python" 'get_python_version()')
if [ ! -e "$(ask "$python" 'get_config_var("LIBDIR")')/libpython$version.so.1.0" ]; then
  echo "Triton needs Linux, and Python's shared library (libpython$version)." >&2
  exit 2
fi

# Under numpy 2 this server corrupts tensors. So it has an environment with a numpy of its own,
# which takes newsieve and every other package from .venv.
echo "Fetching Triton..." >&2
"$python" -m venv --clear --without-pip "$home"
"$python" -m pip --python "$home" install --quiet --no-deps --only-binary :all: \
  nvidia-pytriton==0.7.0 numpy==1.26.4
packages=$(ask "$home/bin/python" 'get_path("platlib")')
echo "import site; site.addsitedir($(ask "$python" 'repr(get_path("platlib"))'))" \
  >"$packages/newsieve.pth"

ln -s "$packages/pytriton/tritonserver" "$home/server"
install -m 755 "$home/server/python_backend_stubs/$version/triton_python_backend_stub" "$stub"

#!/usr/bin/env bash
# Serve NEWSIEVE_BUNDLE on 127.0.0.1, in the foreground. Arguments go to tritonserver.
# TRITON_ENVIRONMENT names another Python environment for the models than that of install.sh.
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
server=$root/.local/triton/server

# The Python back end finds its environment through PATH.
PATH=${TRITON_ENVIRONMENT:-$root/.local/triton}/bin:$PATH
libdir=$(python -c 'import sysconfig; print(sysconfig.get_config_var("LIBDIR"))')
export LD_LIBRARY_PATH=$libdir${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}

exec "$root/ops/triton/watch.sh" "$server/bin/tritonserver" \
  --model-repository="$root/triton_models" \
  --backend-directory="$server/backends" \
  --http-address=127.0.0.1 --grpc-address=127.0.0.1 --metrics-address=127.0.0.1 \
  --allow-gpu-metrics=false --exit-timeout-secs=5 \
  "$@"

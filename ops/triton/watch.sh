#!/usr/bin/env bash
# Become the given tritonserver command, and end it if the process of one of its models dies.
# Triton would go on reporting itself ready and never restart that model. Docker restarts the whole.
set -u

(
  seen=
  while sleep 1 && kill -0 $$ 2>/dev/null; do
    dead=$(pgrep --parent $$ --runstates Z)
    # Twice, because the processes that Triton ends on purpose are like this for a moment too.
    if [ -n "$dead" ] && [ "$dead" = "$seen" ]; then
      echo "The process of a model has died. Stopping Triton." >&2
      kill $$
      exit
    fi
    seen=$dead
  done
) &
exec "$@"

#!/usr/bin/env bash
# Run the given tritonserver command, and start it again if it crashes or one of its models dies.
# Triton 2.51 crashes when a model stalls for a second in a request, as in a paused machine. With a
# dead model it goes on reporting itself ready. A server that refuses to start is not tried again.
set -u

memory=newsieve_triton_$$_
models='' stopping=''
trap stopping=yes TERM INT HUP

watch_server() {
  local dead seen=''
  while kill -0 "$server" 2>/dev/null; do
    models=$(pgrep --parent "$server")
    dead=$(pgrep --parent "$server" --runstates Z)
    if [ -n "$stopping" ]; then
      kill "$server"
    # Twice, because the processes that Triton ends on purpose are like this for a moment too.
    elif [ -n "$dead" ] && [ "$dead" = "$seen" ]; then
      echo "The process of a model has died." >&2
      kill -KILL "$server"
    fi
    seen=$dead
    sleep 1
  done
}

while true; do
  setpriv --pdeathsig TERM "$1" --backend-config="python,shm-region-prefix-name=$memory" "${@:2}" &
  server=$!
  watch_server
  wait "$server"
  status=$?
  # A crash leaves the models' processes and their shared memory behind.
  # shellcheck disable=SC2086 # one id a line
  kill -KILL $models 2>/dev/null
  rm -f "/dev/shm/$memory"*
  if [ -n "$stopping" ] || ((status <= 128)); then exit "$status"; fi
  echo "Triton was ended by SIG$(kill -l "$status"). Starting it again." >&2
done

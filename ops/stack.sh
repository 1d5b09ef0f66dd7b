#!/usr/bin/env bash
# The stack as local processes on 127.0.0.1, without Docker.
#
#   ops/stack.sh up [SERVICE...]     start those that are not running, and wait until they answer
#   ops/stack.sh down [SERVICE...]   stop them; topics and metrics stay in .local
set -euo pipefail
cd "$(dirname "$0")/.."

PATH=$PWD/.venv/bin:$PWD/.local/bin:$PATH
state=.local/stack
all=(kafka triton worker learner prometheus)
declare -A port=([kafka]=9092 [triton]=8000 [worker]=9464 [learner]=9465 [prometheus]=9090)
declare -A ready_path=([triton]=v2/health/ready [worker]=ready [prometheus]=-/ready)
declare -A command=(
  [kafka]="ops/kafka/run.sh"
  [triton]="ops/triton/run.sh"
  [worker]="newsieve worker --broker 127.0.0.1:9092 --triton 127.0.0.1:8001 --metrics-port 9464"
  [learner]="newsieve topics learn --broker 127.0.0.1:9092 --metrics-port 9465"
  [prometheus]="prometheus --config.file=ops/prometheus/local.yml
    --storage.tsdb.path=.local/prometheus --web.listen-address=127.0.0.1:9090"
)

fail() {
  echo "$1" >&2
  exit 2
}

# With its start time, since after a reboot the id alone may be that of another process.
identity() { TZ=UTC LC_ALL=C ps -o pid=,lstart=,state= -p "$1" | awk '$NF != "Z" { NF--; print }'; }
pid_of() { cut -d ' ' -f 1 "$state/$1.pid"; }
is_running() {
  [ -s "$state/$1.pid" ] && [ "$(identity "$(pid_of "$1")")" = "$(cat "$state/$1.pid")" ]
}

# Whether the service's port takes a connection and, if it has a readiness path, answers 200.
answers() (
  exec 2>/dev/null 3<>"/dev/tcp/127.0.0.1/${port[$1]}" || exit 1
  [ -n "${ready_path[$1]:-}" ] || exit 0
  printf 'GET /%s HTTP/1.0\r\n\r\n' "${ready_path[$1]}" >&3
  read -r -t 5 _ status _ <&3 && [ "$status" = 200 ]
)

start() {
  is_running "$1" && return
  answers "$1" && fail "Something else listens on port ${port[$1]}, which $1 needs."
  # shellcheck disable=SC2086 # a command holds several words
  setsid ${command[$1]} >"$state/$1.log" 2>&1 </dev/null &
  identity $! >"$state/$1.pid" || true
}

await() {
  local deadline=$((SECONDS + 600))
  until answers "$1"; do
    if ! is_running "$1" || ((SECONDS > deadline)); then
      tail -n 20 "$state/$1.log" >&2
      fail "$1 did not come up: see $state/$1.log. 'make down' stops the rest."
    fi
    sleep 0.5
  done
  printf '%-11s is up on 127.0.0.1:%s\n' "$1" "${port[$1]}"
}

stop() {
  is_running "$1" || return 0
  local pid deadline=$((SECONDS + 40))
  pid=$(pid_of "$1")
  kill "$pid"
  while is_running "$1" && ((SECONDS < deadline)); do sleep 0.2; done
  kill -KILL -- "-$pid" 2>/dev/null || true
  rm "$state/$1.pid"
  printf '%-11s stopped\n' "$1"
}

action=${1:-}
services=("${@:2}")
((${#services[@]})) || services=("${all[@]}")
for service in "${services[@]}"; do
  [ -n "${port[$service]:-}" ] || fail "No service $service. There are: ${all[*]}."
done

case $action in
up)
  ops/kafka/fetch.sh
  ops/triton/install.sh
  ops/prometheus/install.sh
  mkdir -p $state
  for service in "${services[@]}"; do
    start "$service"
    await "$service"
  done
  echo "Triton takes gRPC on 127.0.0.1:8001. The logs are in $state."
  ;;
down)
  # Last first: a worker needs Triton and Kafka to finish its batch.
  for ((place = ${#services[@]} - 1; place >= 0; place--)); do stop "${services[place]}"; done
  ;;
*) fail "usage: ops/stack.sh up|down [SERVICE...]" ;;
esac

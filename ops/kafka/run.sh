#!/bin/sh
# Run one Apache Kafka node on 127.0.0.1, in the foreground.
#
#   KAFKA_PORT             9092
#   KAFKA_CONTROLLER_PORT  the next port
#   KAFKA_DATA             .local/kafka/data; it is kept from run to run
#   KAFKA_OPTS             options for Java
#
# Each argument is one more broker setting, as NAME=VALUE.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
home="$here/../../.local/kafka"
port=${KAFKA_PORT:-9092}
controller=${KAFKA_CONTROLLER_PORT:-$((port + 1))}
data=${KAFKA_DATA:-$home/data}
quiet=-Dorg.slf4j.simpleLogger.defaultLogLevel=error

"$here/fetch.sh"
mkdir -p "$data"
{
    cat "$here/server.properties"
    printf '%s\n' \
        "listeners=PLAINTEXT://127.0.0.1:$port,CONTROLLER://127.0.0.1:$controller" \
        "controller.quorum.voters=1@127.0.0.1:$controller" \
        "log.dirs=$data/log" \
        "$@"
} >"$data/server.properties"

if [ ! -f "$data/log/meta.properties" ]; then
    java -XX:TieredStopAtLevel=1 $quiet -cp "$home/libs/*" kafka.tools.StorageTool format \
        --cluster-id bmV3c2lldmUtbG9jYWwtMQ --config "$data/server.properties" >/dev/null
fi
echo "Kafka is starting on 127.0.0.1:$port" >&2
# shellcheck disable=SC2086 # KAFKA_OPTS holds several words
exec java ${KAFKA_OPTS:--Xmx512m} -Djava.net.preferIPv4Stack=true $quiet -cp "$home/libs/*" \
    kafka.Kafka "$data/server.properties"

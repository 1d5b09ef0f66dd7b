#!/bin/sh
# Put Apache Kafka's jars in .local/kafka/libs, unless they are there already.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
libs="$here/../../.local/kafka/libs"

cmp -s "$here/pom.xml" "$libs/pom.xml" && exit 0
for tool in java mvn; do
    command -v $tool >/dev/null || {
        echo "Kafka needs Java 17 or later and Maven, and $tool is not installed." >&2
        exit 2
    }
done
echo "Fetching Apache Kafka from Maven Central..." >&2
rm -rf "$libs"
mvn -B -q -f "$here/pom.xml" dependency:copy-dependencies -DoutputDirectory="$libs" >&2
# Copied last, so that an interrupted download is not taken for a whole one.
cp "$here/pom.xml" "$libs/pom.xml"

#!/bin/sh
# Creates TEMPORAL_NAMESPACE unless it exists. The server opens its port a little before it can answer.
for _ in $(seq 60); do
  temporal operator namespace describe --namespace "$TEMPORAL_NAMESPACE" >/dev/null 2>&1 && exit 0
  temporal operator namespace create --namespace "$TEMPORAL_NAMESPACE" --retention 720h
  sleep 2
done
exit 1

"""The only place that makes Kafka clients."""

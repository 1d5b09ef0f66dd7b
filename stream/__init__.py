"""The stream: the Faust worker, and everything else that reads or writes Kafka."""

"""Everything Kafka: one Faust agent a stage, replay, health and the local broker."""

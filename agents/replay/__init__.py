"""A bounded range of a topic through all three stages, outside every consumer group."""

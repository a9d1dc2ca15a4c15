"""The fault run: comments through real Kafka while workers and the broker are made to fail."""

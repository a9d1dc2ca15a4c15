"""Speed, latency and memory through a real broker."""

"""Speed, start-up and memory, against another checkout and a plain `transformers` classifier."""

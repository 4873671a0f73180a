"""The pipeline: static rules, prompts, rounds, retries, reply validation and the cache."""

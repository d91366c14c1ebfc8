"""The AEC env, the batch, replays, and adapters to other libraries."""

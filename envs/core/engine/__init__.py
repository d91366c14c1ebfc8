"""Games in arrays: stepping, threads and snapshots."""

"""Games in arrays: stepping, threads, snapshots, and what a seat remembers."""

"""What a run does between updates, as SB3 callbacks."""

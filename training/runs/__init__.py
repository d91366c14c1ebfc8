"""A run from its request to its folder of results: `train`, `selfplay` and `exploit`."""

"""What a game declares: records, options, actions and observation fields."""

"""One module a game, named after it, with its compiled rules of thumb."""

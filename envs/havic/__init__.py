"""Havic: a duel of decks for two players."""

"""Hex Effects: hidden hands, side effects and reactions out of turn."""

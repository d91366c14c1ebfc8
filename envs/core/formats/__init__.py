"""Sets and positions."""

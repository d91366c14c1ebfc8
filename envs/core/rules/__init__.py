"""What rules are written with: cards, chance, seats and events."""

"""Vudù: Zombi vs Barbari: dice, curses, stubbornness and contagion."""

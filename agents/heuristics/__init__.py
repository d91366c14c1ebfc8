"""The built-in games' compiled rules of thumb. Each game's `Game` names its own."""

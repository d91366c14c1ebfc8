"""Where the built-in games' pages of rules are."""

from pathlib import Path

_ROOT = Path(__file__).resolve().parents[1]
_IN_A_WHEEL, _IN_A_CLONE = _ROOT / "web" / "rules", _ROOT / "docs" / "games"

PAGES = _IN_A_WHEEL if _IN_A_WHEEL.is_dir() else _IN_A_CLONE

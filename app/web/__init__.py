"""The table in the browser: play against agents, or step through a replay."""

from vexzoo.envs.common.errors import import_extra
from vexzoo.web.sitting import Sitting, Viewing

__all__ = ["DEFAULT_PORT", "Sitting", "Viewing", "serve"]

DEFAULT_PORT = 8765


def serve(viewing: Viewing, port: int = DEFAULT_PORT, open_browser: bool = True) -> None:
    """Show a game on this machine's loopback address until Ctrl+C. Port 0 picks a free one."""
    import_extra("vexzoo.web.server", "web", "the browser table").serve(viewing, port, open_browser)

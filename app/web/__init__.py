"""The table in the browser: play against agents, or step through a replay."""

from vexzoo.envs.common.errors import import_extra
from vexzoo.envs.common.validation import checked_count, checked_flag, quoted, require
from vexzoo.web.sitting import Sitting
from vexzoo.web.viewing import Viewing

__all__ = ["DEFAULT_PORT", "Sitting", "Viewing", "serve"]

DEFAULT_PORT = 8765
"""The port that `serve` uses unless it is given another."""
_HIGHEST_PORT = 65535


def serve(viewing: Viewing, port: int = DEFAULT_PORT, open_browser: bool = True) -> None:
    """Serve a game on this machine's loopback address until Ctrl+C.

    Args:
        viewing: A `Viewing` to step through, or a `Sitting` to play.
        port: The port to listen on; 0 picks a free one.
        open_browser: Also open the page in the default browser.
    """
    require(isinstance(viewing, Viewing), f"serve a Viewing or a Sitting, not {quoted(viewing)}")
    port = checked_count("port", port, least=0, most=_HIGHEST_PORT)
    opens = checked_flag("open_browser", open_browser)
    import_extra("vexzoo.web.server", "web", "the browser table").serve(viewing, port, opens)

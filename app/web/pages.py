"""What the browser is sent: one scene as data, and a game's rules."""

import base64
import re
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt

from vexzoo.envs.common.validation import plain, require
from vexzoo.envs.core.rendering.canvas import HEIGHT, WIDTH, Spot
from vexzoo.envs.core.rendering.frames import as_png, paint
from vexzoo.envs.core.rendering.scene import Scene
from vexzoo.envs.core.spec.actions import decode
from vexzoo.envs.core.spec.game import Game

_HERE = Path(__file__).resolve().parent
# A wheel carries the games' pages inside this package; a clone has them in its docs.
_RULE_FOLDERS = _HERE / "rules", _HERE.parents[1] / "docs" / "games"


def scene_data(scene: Scene, sharp: bool = False) -> dict[str, Any]:
    """All that the page shows of a scene. With `sharp`, the picture has twice the pixels."""
    game_spec, canvas = scene.game_spec, paint(scene)
    png = as_png(canvas.sharp if sharp else canvas.image())
    actions = {decode(game_spec.config, action): action for action in scene.legal}
    kinds = [move.name.lower().replace("_", " ") for move in game_spec.blocks]
    results = scene.state_batch.results(scene.state_batch.rows)
    return {
        "picture": f"data:image/png;base64,{base64.b64encode(png).decode()}",
        "text": scene.text,
        "status": scene.status,
        "spots": [_spot_data(spot, actions) for spot in canvas.spots],
        "moves": [
            {
                "action": action,
                "kind": kinds[move],
                "name": game_spec.action_name(scene.state, action),
            }
            for (move, _), action in actions.items()
        ],
        "log": [{"seat": int(row[1]), "text": game_spec.event_text(row)} for row in scene.events],
        "results": None
        if scene.to_act is not None
        else {key: plain(results[key])[0] for key in ("shares", "scores")},
    }


def _spot_data(spot: Spot, actions: dict[tuple[int, int], int]) -> dict[str, Any]:
    x, y, width, height = spot.box
    return {
        "box": [
            round(share, 4) for share in (x / WIDTH, y / HEIGHT, width / WIDTH, height / HEIGHT)
        ],
        "tip": spot.tip,
        "actions": [actions[choice] for choice in spot.choices if choice in actions],
    }


def rules_html(game: Game) -> str:
    """The game's page of the docs, without its links and images, which lead nowhere here."""
    pages = [page for each in _RULE_FOLDERS if (page := each / f"{game.name}.md").is_file()]
    require(pages, f"{game.name} has no page of rules")
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    for token in ("link_open", "link_close", "image"):
        markdown.add_render_rule(token, lambda *_: "")
    source = re.sub(r"<!--.*?-->", "", pages[0].read_text(encoding="utf-8"), flags=re.DOTALL)
    return str(markdown.render(source))

"""What the browser is sent: a view of the game as data, and the game's rules."""

import base64
from dataclasses import replace
from typing import Any

from markdown_it import MarkdownIt

from vexzoo.envs.core.rendering.canvas import HEIGHT, WIDTH, Canvas, Choice, Spot
from vexzoo.envs.core.rendering.frames import as_png, paint
from vexzoo.envs.core.rendering.scene import Scene, short_label
from vexzoo.envs.core.rules.seats import agent_name
from vexzoo.envs.core.spec.actions import decode
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.descriptions import rules_of
from vexzoo.web.drafts import Draft
from vexzoo.web.sitting import Sitting
from vexzoo.web.viewing import Viewing


def view_data(
    viewing: Viewing, seat: int | None, step: int, draft: Draft | None, sharp: bool, logged: int
) -> dict[str, Any]:
    """All that the page shows of a step. With a `draft`, the person is building a move there."""
    game_spec = viewing.env.game_spec
    data = scene_data(viewing.scene(seat, step), sharp, draft, logged) | {
        "game": viewing.game_id,
        "title": game_spec.game.title,
        "note": viewing.note,
        "players": [agent_name(each) for each in range(game_spec.num_players)],
        "labels": viewing.labels and [short_label(label) for label in viewing.labels],
        "person": viewing.person,
        "seat": seat,
        "step": step,
        "steps": viewing.steps,
        "keeps_secrets": viewing.keeps_secrets,
        "sitting": None,
    }
    if isinstance(viewing, Sitting):
        data["sitting"] = {
            "turn": viewing.turn,
            "may_move": bool(viewing.legal),
            "advisers": [short_label(adviser.label) for adviser in viewing.advisers],
            "problem": viewing.problem,
            "saved_to": viewing.saved_to and str(viewing.saved_to),
        }
    return data


def scene_data(
    scene: Scene, sharp: bool = False, draft: Draft | None = None, logged: int = 0
) -> dict[str, Any]:
    """With `sharp`, the picture has twice the pixels. The page has the first `logged` events."""
    if draft is not None:
        scene = replace(scene, state_batch=draft.state_batch)
    game_spec, canvas = scene.game_spec, paint(scene)
    png = as_png(canvas.sharp if sharp else canvas.image())
    legal = {decode(game_spec.config, action): action for action in scene.legal}
    kinds = [move.name.lower().replace("_", " ") for move in game_spec.blocks]
    results = scene.state_batch.results_of(0)
    return {
        "picture": f"data:image/png;base64,{base64.b64encode(png).decode()}",
        "text": scene.text,
        "status": scene.status,
        "spots": [_spot_data(scene, spot, legal, draft) for spot in canvas.spots],
        "combinations": _combinations(canvas, legal),
        "instruction": canvas.instruction,
        "moves": [
            {
                "action": action,
                "kind": kinds[move],
                "name": scene.action_label(action),
                "goes_on": draft is not None and draft.goes_on_after(action),
                "only_listed": move in canvas.only_listed,
            }
            for (move, _), action in legal.items()
        ],
        "draft": draft and {"steps": [step._asdict() for step in draft.steps], "last": draft.last},
        "log_start": min(logged, len(scene.events)),
        "log": [
            {"seat": int(row[1]), "text": game_spec.event_text(row)}
            for row in scene.events[logged:]
        ],
        "results": None
        if scene.to_act is not None
        else {key: results[key] for key in ("shares", "scores")},
    }


def _spot_data(
    scene: Scene, spot: Spot, legal: dict[Choice, int], draft: Draft | None
) -> dict[str, Any]:
    """A click means one of `actions`. The spot shows as picked when one of its `own` is."""
    x, y, width, height = spot.box
    shares = x / WIDTH, y / HEIGHT, width / WIDTH, height / HEIGHT
    picked = {decode(scene.config, each): each for each in (draft.actions if draft else [])}
    known = legal | picked
    return {
        "box": [round(share, 4) for share in shares],
        "tip": spot.tip,
        "actions": sorted({legal[each] for each in spot.choices + spot.stand_ins if each in legal}),
        "own": [known[each] for each in spot.choices if each in known],
        "piece": spot.piece,
    }


def _combinations(canvas: Canvas, legal: dict[Choice, int]) -> list[dict[str, Any]]:
    return [
        {"pieces": pieces, "actions": actions}
        for pieces, choices in canvas.combinations.items()
        if (actions := [legal[each] for each in choices if each in legal])
    ]


def rules_html(game_spec: GameSpec) -> str:
    """The rules for a player, without links and images, which would lead to other hosts."""
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    for token in ("link_open", "link_close", "image"):
        markdown.add_render_rule(token, lambda *_: "")
    return str(markdown.render(rules_of(game_spec)))

"""The table as a picture: the public card between the two seats."""

from leduc.state import CARD_NAMES
from leduc.text import card_seen
from vexzoo.envs.authoring import NOTHING, counted
from vexzoo.envs.authoring.drawing import (
    Canvas,
    Card,
    Rect,
    Scene,
    draw_cards,
    face_down,
    panel,
    seat_panel,
)

_WIDTH, _HEIGHT, _LETTERING = 140, 200, 40


def draw(canvas: Canvas, box: Rect, scene: Scene) -> None:
    state = scene.state
    left, middle, right = box.split(3)
    for seat, half in enumerate((left, right)):
        inside = seat_panel(canvas, scene, half, seat, counted(state.stakes[seat], "chip"))
        name = card_seen(state, seat, scene.seat)
        card = face_down("?") if name is None else Card(name)
        draw_cards(canvas, inside, [card], _WIDTH, _HEIGHT, _LETTERING)
    inside = panel(canvas, middle, "Public card")
    if state.public != NOTHING:
        draw_cards(canvas, inside, [Card(CARD_NAMES[state.public])], _WIDTH, _HEIGHT, _LETTERING)

"""Whole pictures: a game's own drawing between a heading and the last move, and GIFs of them."""

import io
from collections.abc import Sequence
from dataclasses import replace

from PIL import Image

from vexzoo.envs.common.files import PathLike, replacing
from vexzoo.envs.common.validation import require
from vexzoo.envs.core.engine.state_batch import StateBatch
from vexzoo.envs.core.rendering.canvas import FAINT, HEIGHT, INK, MARK, WHITE, WIDTH, Canvas
from vexzoo.envs.core.rendering.rectangles import Rect
from vexzoo.envs.core.rendering.scene import Scene, scene_of
from vexzoo.envs.core.rules.seats import agent_name

MOST_FRAMES = 1000  # Pillow holds them all in memory, at a megabyte each
_LONGEST_STORY = 300  # letters
_GIF_COLOURS = 96


def _draw_text_view(canvas: Canvas, box: Rect, scene: Scene) -> None:
    canvas.text(box, scene.text, 22, align="left", top=True)


def _draw_heading(canvas: Canvas, box: Rect, scene: Scene) -> None:
    canvas.rectangle(box, INK, radius=0)
    title, rest = box.inset(12, 2).cut_left(240, 10)
    view, status = rest.cut_right(130, 10)
    seen = "all hands open" if scene.seat is None else f"{agent_name(scene.seat)}'s view"
    canvas.text(title, scene.game_spec.game.title, 17, WHITE, bold=True, align="left")
    canvas.text(status, scene.status, 17, WHITE)
    canvas.text(view, seen, 14, WHITE, align="right")


def _draw_last_move(canvas: Canvas, box: Rect, scene: Scene) -> None:
    told = [scene.game_spec.event_text(event) for event in scene.last_move]
    if not told:
        return
    label, words = box.cut_left(92, 14)
    canvas.text(label, "Last move", 13, MARK, bold=True)
    canvas.mark(label.inset(2, 8))
    start = 0
    while start < len(told) - 1 and len("; ".join(told[start:])) > _LONGEST_STORY:
        start += 1
    canvas.text(words, "… " * bool(start) + "; ".join(told[start:]), 14, FAINT, align="left")


def paint(scene: Scene) -> Canvas:
    canvas = Canvas()
    heading, rest = Rect(0, 0, WIDTH, HEIGHT).cut_top(42, 10)
    footer, body = rest.inset(12, 0).cut_bottom(42, 4)
    _draw_heading(canvas, heading, scene)
    draw = scene.game_spec.game.load_picture() or _draw_text_view
    draw(canvas, body, scene)
    _draw_last_move(canvas, footer, scene)
    return canvas


def as_png(image: Image.Image) -> bytes:
    content = io.BytesIO()
    image.save(content, "PNG", compress_level=1)
    return content.getvalue()


def write_gif(
    path: PathLike,
    state_batch: StateBatch,
    seat: int | None,
    steps: range,
    fps: float,
    labels: Sequence[str] = (),
) -> None:
    """Animate these steps of the first game of a batch. `labels` name the seats' agents."""
    require(
        len(steps) <= MOST_FRAMES,
        f"a GIF holds at most {MOST_FRAMES} steps, not {len(steps)}: pick a part of the game",
    )
    require(0.1 <= fps <= 50, f"a GIF shows 0.1 to 50 steps per second, not {fps}")

    def frame(step: int) -> Image.Image:
        return paint(replace(scene_of(state_batch, 0, seat, step), labels=labels)).image()

    # With one palette for all frames, each needs to store only what changed.
    samples = [*steps[:: max(1, len(steps) // 4)], steps[-1]]
    sheet = Image.new("RGB", (WIDTH, HEIGHT * len(samples)))
    for index, step in enumerate(samples):
        sheet.paste(frame(step), (0, index * HEIGHT))
    palette = sheet.quantize(_GIF_COLOURS, Image.Quantize.FASTOCTREE)
    frames = (frame(step).quantize(palette=palette, dither=Image.Dither.NONE) for step in steps)
    durations = [1000 / fps] * (len(steps) - 1) + [3000 / fps]
    with replacing(path) as temporary:
        next(frames).save(
            temporary, "GIF", save_all=True, append_images=frames, duration=durations, loop=0
        )

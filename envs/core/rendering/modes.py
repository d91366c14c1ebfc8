"""The render modes. Importing this imports no drawing library."""

import os
import sys
from types import ModuleType
from typing import TYPE_CHECKING

import numpy as np

from vexzoo.envs.common.errors import InputError, import_extra
from vexzoo.envs.core.engine.state_batch import StateBatch
from vexzoo.envs.core.rendering.scene import Scene, bare_scene, scene_of
from vexzoo.envs.core.spec.records import Array

if TYPE_CHECKING:
    from PIL.Image import Image

RENDER_MODES = ("ansi", "rgb_array", "human")
RENDER_FPS = 2


def frames() -> ModuleType:
    """The module `frames`, or the error that says what to install."""
    return import_extra("vexzoo.envs.core.rendering.frames", "pictures", "drawing a game")


def picture(scene: Scene) -> "Image":
    image: Image = frames().paint(scene).image()
    return image


def render(
    state_batch: StateBatch, row: int, seat: int, fps: float = RENDER_FPS
) -> str | Array | None:
    """One game as a seat sees it, in the render mode of its options."""
    match state_batch.game_spec.options.render_mode:
        case "ansi":
            return bare_scene(state_batch, row, seat).text
        case "rgb_array":
            return np.array(picture(scene_of(state_batch, row, seat)))
        case "human":
            _show(scene_of(state_batch, row, seat), fps)
            return None
    raise InputError(f"make the env with a render_mode: {', '.join(RENDER_MODES)}")


def _show(scene: Scene, fps: float) -> None:
    """In the notebook's cell, or else in a window, or with no display as text."""
    ipython = sys.modules.get("IPython")
    if ipython and hasattr(ipython.get_ipython(), "kernel"):
        ipython.display.display(picture(scene), clear=True)
        return
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    pygame = import_extra("pygame", "pictures", 'render_mode="human"')
    if not _has_display(pygame):
        print(scene.text)
        return
    image = picture(scene)
    window = pygame.display.get_surface() or pygame.display.set_mode(image.size)
    pygame.display.set_caption(scene.game_spec.game.title)
    window.blit(pygame.image.frombytes(image.tobytes(), image.size, "RGB"), (0, 0))
    pygame.event.pump()
    pygame.display.flip()
    pygame.time.wait(round(1000 / fps))


def _has_display(pygame: ModuleType) -> bool:
    try:
        pygame.display.init()
    except pygame.error:
        return False
    # SDL falls back on a driver that shows nothing. That counts only if it was asked for.
    unseen = pygame.display.get_driver() in ("offscreen", "dummy")
    return not unseen or "SDL_VIDEODRIVER" in os.environ


def close_window() -> None:
    if pygame := sys.modules.get("pygame"):
        pygame.display.quit()

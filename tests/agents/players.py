"""Users' agents for the tests. They live in a module, so that workers can import them."""

import os
import random
from pathlib import Path

import numpy as np


class Lowest:
    def act(self, view):
        return view.action_mask.argmax(axis=1)


class Spy(Lowest):
    """Keeps what `look` makes of each view, and the games that it has heard of."""

    def __init__(self, look=lambda view: view):
        self.look, self.seen, self.started = look, [], []

    def start(self, game_ids):
        self.started += game_ids.tolist()

    def act(self, view):
        self.seen.append(self.look(view))
        return super().act(view)


class Noisy:
    """Draws from its own seed and from both global generators, and prints."""

    def __init__(self, seed=None):
        self.rng = np.random.default_rng(seed)

    def act(self, view):
        print("thinking")
        noise = self.rng.random(view.action_mask.shape) + np.random.random(view.action_mask.shape)
        return ((1 + (noise + random.random()) % 1) * view.action_mask).argmax(axis=1)


class Mixed:
    """Plays its highest action with the chance `skill`, and else its lowest."""

    def __init__(self, skill, seed=None):
        self.skill, self.rng = skill, np.random.default_rng(seed)

    def act(self, view):
        mask = view.action_mask
        highest = mask.shape[1] - 1 - mask[:, ::-1].argmax(axis=1)
        return np.where(self.rng.random(len(view)) < self.skill, highest, mask.argmax(axis=1))


class Fragile(Lowest):
    """Fails when its legal actions are exactly `on`: by raising, or with an illegal action."""

    def __init__(self, on, how):
        self.on, self.how = on, how

    def act(self, view):
        hit = np.array([np.flatnonzero(mask).tolist() == self.on for mask in view.action_mask])
        if hit.any() and self.how == "raise":
            raise RuntimeError("out of ideas")
        return np.where(hit, view.action_mask.argmin(axis=1), super().act(view))


class Fused(Noisy):
    """Each call uses up a file of the folder. One named `*.die` or `*.stop` ends the work."""

    def __init__(self, folder, seed=None):
        super().__init__(seed)
        self.folder = Path(folder)

    def act(self, view):
        for fuse in sorted(self.folder.iterdir())[:1]:
            fuse.unlink(missing_ok=True)
            if fuse.suffix == ".die":
                os._exit(1)
            if fuse.suffix == ".stop":
                raise KeyboardInterrupt
        return super().act(view)


def fused(folder, calls, ending):
    """The description of an agent whose work ends after so many calls, once."""
    folder.mkdir()
    for call in range(calls):
        (folder / f"{call:04}").touch()
    (folder / f"{calls:04}.{ending}").touch()
    return f"tests.agents.players:Fused,folder={folder},label=fused"

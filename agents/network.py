"""The classes that a `model.zip` of release 0.1.0 names for the shape of its network."""

from typing import Any

from vexzoo.agents.policy.network import MoveKind, NetworkSpec

_RENAMED = {"pieces": "fields", "context": "torso", "scorer": "policy_head"}


class _Renaming:
    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({_RENAMED.get(name, name): value for name, value in state.items()})


class Kind(_Renaming, MoveKind):
    pass


class Wiring(_Renaming, NetworkSpec):
    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__({"layout": {}} | state)

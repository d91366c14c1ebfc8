"""Pickling games so that they come back exactly as they were, or not at all.

Compiled code trusts its records, and a pickle is in the user's hands: it may be damaged, or older
than the game's rules. Pickled arrays may also come back read-only, or share memory with their
originals, which bytes never do.
"""

import functools
import pickle
import zlib
from typing import Any

from vexzoo.envs.common.validation import require
from vexzoo.envs.core.spec.game import Game
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import as_bytes, new_records

Sealed = tuple[int, bytes]  # a checksum, and what it covers

_IN_BAND = 4  # the last protocol whose arrays always own their memory


def sealed(game_spec: GameSpec, data: Any) -> Sealed:
    content = pickle.dumps(data, _IN_BAND)
    return zlib.crc32(content, _fingerprint(game_spec)), content


def unsealed(game_spec: GameSpec, parcel: Sealed) -> Any:
    checksum, content = parcel
    require(
        checksum == zlib.crc32(content, _fingerprint(game_spec)),
        f"these pickled games are damaged, or from another version of {game_spec.game.name}: "
        "to store a game, use its position or its replay",
    )
    return pickle.loads(content)


def _fingerprint(game_spec: GameSpec) -> int:
    """A hash of everything that gives a state's bytes their meaning."""
    return zlib.crc32(as_bytes(game_spec.configs).data, _fingerprint_of_rules(game_spec.game))


@functools.cache
def _fingerprint_of_rules(game: Game) -> int:
    # The first field only names the record's module, which may differ from process to process.
    layout = new_records(game.state).dtype.descr[1:]
    return zlib.crc32(repr((game.version, layout)).encode())

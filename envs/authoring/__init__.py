"""All that a game and its heuristic are written with. Pictures use the module `drawing`.

The four built-in games reach the engine only through these names. `docs/authoring.md` explains
each, and `docs/adding-a-game.md` walks through a whole game.
"""

from vexzoo.envs.common.errors import InputError
from vexzoo.envs.common.validation import (
    Model,
    Name,
    between,
    find,
    quoted,
    require,
    require_distinct,
    word_of,
)
from vexzoo.envs.core.compiler.integers import add_counts, lowest_of
from vexzoo.envs.core.compiler.jit import compiled
from vexzoo.envs.core.compiler.memory import (
    blank,
    clear,
    copy_of,
    float_scratch,
    int_scratch,
    overwrite,
)
from vexzoo.envs.core.engine.flow import is_running, list_legal_actions
from vexzoo.envs.core.formats.generating import Draws
from vexzoo.envs.core.formats.markdown import markdown_table
from vexzoo.envs.core.formats.positions import (
    Box,
    GamePosition,
    Seat,
    named_counts,
    pile_names,
    require_each_seat,
    require_seat,
)
from vexzoo.envs.core.formats.sets import GameSet
from vexzoo.envs.core.rules.cards import (
    deal_from,
    kinds_held,
    list_kinds,
    move_all,
    pick_at_random,
    pool_pile,
    shuffle_into,
    take_top,
    total,
)
from vexzoo.envs.core.rules.chance import below, shuffle, uniform
from vexzoo.envs.core.rules.choosing import best_action
from vexzoo.envs.core.rules.events import HIDDEN, Event, Log, report, report_secret
from vexzoo.envs.core.rules.observing import write_counts, write_pile
from vexzoo.envs.core.rules.seats import agent_name, finish, includes, only, places_from, seat_after
from vexzoo.envs.core.rules.words import counted, listed, status_line
from vexzoo.envs.core.spec.actions import (
    Block,
    LegalActions,
    action_of,
    add_legal,
    add_legal_if,
    decode,
)
from vexzoo.envs.core.spec.game import Game, Heuristic
from vexzoo.envs.core.spec.kernels import highest_scores
from vexzoo.envs.core.spec.observation import (
    Columns,
    ObservationField,
    columns,
    field_of,
    numbered,
)
from vexzoo.envs.core.spec.options import GameOptions, MaxSteps
from vexzoo.envs.core.spec.records import (
    FINISHED,
    MAX_PLAYERS,
    NOBODY,
    NOTHING,
    Array,
    Floats,
    GameConfig,
    GameState,
    Grid,
    Ints,
    Player,
    Record,
    Status,
)
from vexzoo.envs.core.spec.traits import (
    Traits,
    crossed_traits,
    seat_traits,
    traits_at,
    traits_by_member,
)

__all__ = [  # noqa: RUF022  (by subject, as in the reference)
    # Declaring
    "Game",
    "Heuristic",
    "Record",
    "GameState",
    "GameConfig",
    "Ints",
    "Grid",
    "Floats",
    "Player",
    "Array",
    "Status",
    "MAX_PLAYERS",
    "NOBODY",
    "NOTHING",
    "GameOptions",
    "MaxSteps",
    # Compiled code
    "compiled",
    "int_scratch",
    "float_scratch",
    "copy_of",
    "overwrite",
    "blank",
    "clear",
    # Actions and turns
    "Block",
    "LegalActions",
    "add_legal",
    "add_legal_if",
    "action_of",
    "decode",
    "finish",
    "FINISHED",
    "highest_scores",
    "is_running",
    "list_legal_actions",
    "best_action",
    # Seats and chance
    "seat_after",
    "places_from",
    "only",
    "includes",
    "lowest_of",
    "below",
    "uniform",
    "shuffle",
    # Cards
    "total",
    "kinds_held",
    "list_kinds",
    "pick_at_random",
    "move_all",
    "add_counts",
    "shuffle_into",
    "take_top",
    "deal_from",
    "pool_pile",
    # Events
    "Log",
    "report",
    "report_secret",
    "Event",
    "HIDDEN",
    # Observations
    "ObservationField",
    "columns",
    "Columns",
    "numbered",
    "field_of",
    "write_counts",
    "write_pile",
    "Traits",
    "seat_traits",
    "traits_by_member",
    "traits_at",
    "crossed_traits",
    # Sets and positions
    "Model",
    "GameSet",
    "GamePosition",
    "Name",
    "Seat",
    "between",
    "word_of",
    "InputError",
    "require",
    "require_distinct",
    "require_seat",
    "require_each_seat",
    "find",
    "quoted",
    "named_counts",
    "pile_names",
    "Box",
    "Draws",
    # Words
    "agent_name",
    "counted",
    "listed",
    "status_line",
    "markdown_table",
]

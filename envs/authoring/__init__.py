"""All that a game's author needs. The four games reach the engine only through this package."""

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
from vexzoo.envs.core.compiler.jit import compiled
from vexzoo.envs.core.compiler.lanes import add_counts, lowest_of
from vexzoo.envs.core.compiler.memory import (
    blank,
    clear,
    copy_of,
    float_scratch,
    int_scratch,
    overwrite,
)
from vexzoo.envs.core.engine.flow import is_running, list_legal_actions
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
from vexzoo.envs.core.spec.observation import (
    Columns,
    ObservationField,
    columns,
    field_of,
    numbered,
)
from vexzoo.envs.core.spec.options import GameOptions, MaxSteps
from vexzoo.envs.core.spec.records import (
    MAX_PLAYERS,
    NOBODY,
    NOTHING,
    Array,
    Floats,
    GameConfig,
    GameState,
    Grid,
    Ints,
    Record,
    Status,
)

__all__ = [
    "HIDDEN",
    "MAX_PLAYERS",
    "NOBODY",
    "NOTHING",
    "Array",
    "Block",
    "Box",
    "Columns",
    "Event",
    "Floats",
    "Game",
    "GameConfig",
    "GameOptions",
    "GamePosition",
    "GameSet",
    "GameState",
    "Grid",
    "Heuristic",
    "InputError",
    "Ints",
    "LegalActions",
    "Log",
    "MaxSteps",
    "Model",
    "Name",
    "ObservationField",
    "Record",
    "Seat",
    "Status",
    "action_of",
    "add_counts",
    "add_legal",
    "add_legal_if",
    "agent_name",
    "below",
    "best_action",
    "between",
    "blank",
    "clear",
    "columns",
    "compiled",
    "copy_of",
    "counted",
    "deal_from",
    "decode",
    "field_of",
    "find",
    "finish",
    "float_scratch",
    "includes",
    "int_scratch",
    "is_running",
    "kinds_held",
    "list_kinds",
    "list_legal_actions",
    "listed",
    "lowest_of",
    "markdown_table",
    "move_all",
    "named_counts",
    "numbered",
    "only",
    "overwrite",
    "pick_at_random",
    "pile_names",
    "places_from",
    "pool_pile",
    "quoted",
    "report",
    "report_secret",
    "require",
    "require_distinct",
    "require_each_seat",
    "require_seat",
    "seat_after",
    "shuffle",
    "shuffle_into",
    "status_line",
    "take_top",
    "total",
    "uniform",
    "word_of",
    "write_counts",
    "write_pile",
]

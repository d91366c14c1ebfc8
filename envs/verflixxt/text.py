"""Verflixxt in words: actions, events and the table."""

from collections import defaultdict
from typing import Any

from vexzoo.envs.authoring import (
    HIDDEN,
    NOTHING,
    Event,
    Ints,
    agent_name,
    copy_of,
    counted,
    int_scratch,
    listed,
    seat_after,
    status_line,
)
from vexzoo.envs.verflixxt.actions import Move
from vexzoo.envs.verflixxt.board import (
    finish_of,
    first_pawn,
    hat_on,
    is_home,
    is_path,
    landing,
    leaves_empty,
    may_move_flixxy,
    owner_of,
)
from vexzoo.envs.verflixxt.card_set import CardSet, card_names, tile_names
from vexzoo.envs.verflixxt.dealing import hand_size
from vexzoo.envs.verflixxt.holdings import last_tile, tiles_of
from vexzoo.envs.verflixxt.rules import step
from vexzoo.envs.verflixxt.scoring import score
from vexzoo.envs.verflixxt.state import (
    CURSED_CAP,
    MAX_PAWNS,
    START,
    Config,
    EventKind,
    Face,
    FlixxyDie,
    Phase,
    State,
)

HAT_NAMES = "the happy hat", "the cursed cap"
FLIXXY_FACES = {FlixxyDie.MAY_NOT: "may not", FlixxyDie.MAY: "may", FlixxyDie.MUST: "must"}


def pawn_name(pawn: int) -> str:
    """The owner's seat and a letter: 2a is player_2's first pawn."""
    return f"{owner_of(pawn)}{'abc'[pawn % MAX_PAWNS]}"


def _place_name(state: State, config: Config, place: int) -> str:
    if is_path(state, place):
        return f"tile {place} ({tile_names(config)[state.course[place]]})"
    return "the start" if place == START else "the finish"


def _claim(state: State, config: Config, place: int) -> str:
    """What comes of leaving a place with a pawn or with Flixxy."""
    if not leaves_empty(state, place):
        return ""
    if config.tiles[state.course[place]].face != Face.VERFLIXXT:
        return ", taking the tile it leaves"
    if (kind := last_tile(state, state.player)) == NOTHING:
        return ", with no tile to pass"
    receiver = agent_name(seat_after(config, state.player))
    return f", passing the tile {tile_names(config)[kind]} to {receiver}"


def _journey(state: State, config: Config, place: int, tiles: int, takes: bool) -> str:
    if state.phase != Phase.MOVE:
        return f"from {_place_name(state, config, place)}"
    target = landing(state, place, tiles)
    if target == place:
        return f"nowhere: it stays on {_place_name(state, config, place)}"
    taking = _claim(state, config, place) if takes else ""
    return (
        f"from {_place_name(state, config, place)} to {_place_name(state, config, target)}{taking}"
    )


def action_name(state: State, config: Config, cards: CardSet, move: int, index: int) -> str:
    pawn = first_pawn(state.player) + index
    match Move(move):
        case Move.PAWN:
            journey = _journey(state, config, state.pawns[pawn], state.value, takes=True)
            return f"move pawn {pawn_name(pawn)} {journey}"
        case Move.GUARD:
            journey = _journey(state, config, state.guards[index], state.value, takes=False)
            return f"move guard {index} {journey}"
        case Move.CARD:
            return f"play the {card_names(config)[index]}"
        case Move.REVERSE:
            place = state.pawns[state.wearers[CURSED_CAP]]
            journey = _journey(state, config, place, -state.value, takes=True)
            return f"move the cap the other way, {journey}"
        case Move.TAKE_HAT:
            swaps = state.phase == Phase.HAT and hat_on(state, state.arrived) != NOTHING
            return f"{'swap for' if swaps else 'take'} {HAT_NAMES[index]}"
        case Move.GIVE_HAT:
            worn = hat_on(state, state.arrived) if state.phase == Phase.HAT else NOTHING
            hat = "a hat" if worn == NOTHING else HAT_NAMES[worn]
            return f"put {hat} on a pawn of {agent_name(seat_after(config, state.player, index))}"
        case Move.PASS:
            return "leave the hats as they are" if state.phase == Phase.HAT else "end the turn"
        case Move.ATTACK:
            return f"attack with a pair on {_place_name(state, config, state.pawns[pawn])}"
        case Move.FLIXXY:
            return f"move Flixxy {_journey(state, config, state.flixxy, state.value, takes=True)}"


def _points_gained(before: State, after: State, config: Config, seat: int) -> str:
    """The change in a seat's score, with its parts; empty if it has none."""
    old, new = before.standings[seat], after.standings[seat]
    parts = {
        "tiles": new.tile_points - old.tile_points,
        "the disc": new.disc_points - old.disc_points,
        "the lap chip": new.chip_points - old.chip_points,
    }
    for hat, wearer in enumerate(before.wearers if config.with_cards else ()):
        if owner_of(wearer) == seat and is_home(after, wearer) and not is_home(before, wearer):
            parts[HAT_NAMES[hat]] = config.hat_points[hat]
    parts = {source: points for source, points in parts.items() if points}
    if not parts:
        return ""
    whose = "the" if seat == before.player else f"{agent_name(seat)}'s"
    total = f"{sum(parts.values()):+} to {whose} score"
    if len(parts) == 1:
        return total if "tiles" in parts else f"{total} for {next(iter(parts))}"
    return f"{total}: {', '.join(f'{points:+} for {source}' for source, points in parts.items())}"


def action_label(state: State, config: Config, cards: CardSet, move: int, index: int) -> str:
    """The points come from playing the move on a copy, so that none can be left out."""
    after = copy_of(state)
    step(after, config, move, index, int_scratch(0))
    seats = (seat_after(config, state.player, distance) for distance in range(config.num_players))
    points = "; ".join(filter(None, (_points_gained(state, after, config, seat) for seat in seats)))
    name = action_name(state, config, cards, move, index)
    return f"{name} ({points})" if points else name


def move_goes_on(before: State, after: State) -> bool:
    # In the base game each turn is in the phase MOVE, and begins with a roll.
    return bool(after.phase in (Phase.MOVE, Phase.HAT) and after.phase != before.phase)


def ending_text(state: State, config: Config, cards: CardSet) -> str:
    hats = [
        f"{HAT_NAMES[hat]} {config.hat_points[hat]:+} for {agent_name(owner_of(wearer))}"
        for hat, wearer in enumerate(state.wearers)
        if config.with_cards
    ]
    return f"All pawns are home{''.join(f'; {hat}' for hat in hats)}."


def _distance(tiles: int, off_the_course: int) -> str:
    if off_the_course:
        return "to the finish"
    return f"{'forward' if tiles > 0 else 'back'} by {abs(tiles)}" if tiles else "nowhere"


def event_text(config: Config, cards: CardSet, event: Event) -> str:
    who = agent_name(event.seat)
    match EventKind(event.kind):
        case EventKind.DREW:
            seen = event.secret != HIDDEN
            return f"{who} draws {'the ' + card_names(config)[event.secret] if seen else 'a card'}"
        case EventKind.REVEALED:
            return f"{who} turns up the {card_names(config)[event.a]} for the hats"
        case EventKind.GOT_HAT:
            return f"{who} puts {HAT_NAMES[event.a]} on pawn {pawn_name(event.b)}"
        case EventKind.ROLLED:
            return f"{who} rolls a {event.a}"
        case EventKind.PLAYED:
            return f"{who} plays the {card_names(config)[event.a]}"
        case EventKind.MOVED_PAWN:
            return f"{who} moves pawn {pawn_name(event.a)} {_distance(event.b, event.c)}"
        case EventKind.MOVED_GUARD:
            return f"{who} moves guard {event.a} {_distance(event.b, event.c)}"
        case EventKind.TOOK_TILE:
            return f"{who} takes the tile {tile_names(config)[event.a]}"
        case EventKind.TOOK_DISC:
            return f"{who} takes the disc +{event.a}"
        case EventKind.ATTACKED:
            return f"{who} attacks with pawn {pawn_name(event.a)}"
        case EventKind.RESHUFFLED:
            return "the discards are shuffled into a new draw pile"
        case EventKind.PASSED:
            declined = "changes no hat" if event.a == Phase.HAT else "takes no double turn"
            return f"{who} {declined}"
        case EventKind.ROLLED_FOR_FLIXXY:
            return f"{who} rolls for Flixxy, and {FLIXXY_FACES[FlixxyDie(event.a)]} move it"
        case EventKind.MOVED_FLIXXY:
            lap = ", and it goes back to the start" if event.c else ""
            return f"{who} moves Flixxy {_distance(event.b, event.c)}{lap}"
        case EventKind.TOOK_CHIP:
            return f"{who} takes the lap chip +{event.a}"
        case EventKind.PASSED_TILE:
            return f"{who} passes the tile {tile_names(config)[event.a]} to {agent_name(event.b)}"


def prompt(state: State, config: Config) -> str:
    """What the seat to act has to decide."""
    decision = {
        Phase.CARD: "play a card",
        Phase.MOVE: f"move a piece by {state.value}",
        Phase.HAT: f"decide about the hats where pawn {pawn_name(state.arrived)} has arrived",
        Phase.DOUBLE: "play the second card too, or end the turn",
    }[Phase(state.phase)]
    if not config.nochmal or state.phase in (Phase.HAT, Phase.DOUBLE):
        return decision
    lapses = state.phase == Phase.MOVE and not may_move_flixxy(state, state.flixxy_die, state.value)
    face = FlixxyDie.MAY_NOT if lapses else FlixxyDie(state.flixxy_die)
    return f"{decision}, and {FLIXXY_FACES[face]} move Flixxy"


def cards_text(config: Config, counts: Ints) -> str:
    """Cards by their colour, as in "orange -1 ×2, 5; yellow 0"."""
    kinds, rows = config.cards[: config.num_card_kinds], []
    values = [str(kind.value) for kind in kinds]
    for colour, is_yellow in (("orange", False), ("yellow", True)):
        copies: Any = [counts[k] * (kind.yellow == is_yellow) for k, kind in enumerate(kinds)]
        rows += [f"{colour} {listed(copies, values)}"] if any(copies) else []
    return "; ".join(rows) or "none"


def _course_lines(state: State, config: Config, names: list[str]) -> list[str]:
    pieces: dict[int, list[str]] = defaultdict(list)
    for seat in range(config.num_players):
        for pawn in range(first_pawn(seat), first_pawn(seat) + config.num_pawns):
            hat = ("(hat)", "(cap)", "")[hat_on(state, pawn)]
            pieces[state.pawns[pawn]].append(pawn_name(pawn) + hat)
    pieces[state.flixxy].append("Flixxy")
    for guard in range(config.num_guards):
        pieces[state.guards[guard]].append(f"G{guard}")
    course = enumerate(state.course[1 : finish_of(state)], start=1)
    labels = ["   start", *(f"{place:>2} {names[kind]}" for place, kind in course), "   finish"]
    width = 13 if config.nochmal else 11
    return [
        f"{label:<{width}}{' '.join(pieces[place])}".rstrip() for place, label in enumerate(labels)
    ]


def _seat_line(
    state: State, config: Config, names: list[str], seat: int, hand_is_open: bool
) -> str:
    tiles, standing = tiles_of(state, seat), state.standings[seat]
    if config.nochmal:
        in_order = ", ".join(names[kind] for kind in tiles) or "none"
        facts = [f"tiles, oldest first: {in_order}", f"lap chips: {standing.chip_points}"]
    else:
        copies: Any = [tiles.count(kind) for kind in range(len(names))]
        facts = [f"tiles: {listed(copies, names)}"]
    if config.with_cards:
        held = [card_names(config)[card] for card in state.hands[seat] if card != NOTHING]
        hidden = counted(hand_size(state, seat), "card")
        facts.append(f"discs: {standing.disc_points}")
        facts.append(f"hand: {(', '.join(held) or 'none') if hand_is_open else hidden}")
    return f"{agent_name(seat)}: {score(state, config, seat):.0f} points; {'; '.join(facts)}"


def text_view(state: State, config: Config, cards: CardSet, seat: int | None) -> str:
    names = tile_names(config)
    lines = ["Pawn 2a is player_2's first; G is a guard."]
    lines += _course_lines(state, config, names)
    for other in range(config.num_players):
        lines.append(_seat_line(state, config, names, other, seat in (None, other)))
    if config.with_cards:
        discs = " ".join(f"+{disc}" for disc in config.discs[state.discs_taken : config.num_discs])
        lines.append(f"Discs left: {discs or 'none'}. Draw pile: {state.pile_size}.")
        lines.append(f"Discards: {cards_text(config, state.discards)}")
    if config.nochmal:
        chips = " ".join(f"+{chip}" for chip in config.chips[state.chips_taken : config.num_chips])
        lines.append(f"Lap chips left: {chips or 'none'}.")
    return "\n".join([*lines, status_line(state, config, prompt(state, config))])

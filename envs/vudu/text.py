"""Vudù in words: actions, events and the table."""

from vexzoo.envs.authoring import (
    HIDDEN,
    NOBODY,
    NOTHING,
    Event,
    Ints,
    agent_name,
    counted,
    includes,
    listed,
    seat_after,
    status_line,
)
from vexzoo.envs.vudu.actions import Move, dice_rolled
from vexzoo.envs.vudu.card_set import CardSet, Edition
from vexzoo.envs.vudu.curse_sets import curses_in
from vexzoo.envs.vudu.curses import curses_on, is_permanent, slip_chance
from vexzoo.envs.vudu.dice import HALF_HANDFUL, PAIRS, all_dice, picked, showing
from vexzoo.envs.vudu.state import FACES, Breaking, Config, Effect, EventKind, Phase, State

EFFECT_TEXTS = {
    Effect.REROLL: "roll any dice again",
    Effect.TURN_DIE: "turn a die",
    Effect.CANCEL: "cancel a curse being cast on you",
    Effect.STEAL: "steal a point",
    Effect.TAKE_TARGET: "take the Target",
    Effect.LIFT: "lift a curse from yourself",
    Effect.TEST: "make an opponent test for slips",
}

_PROMPTS = {
    Phase.ROLL: "roll again, spend dice, play an artifact or end the turn",
    Phase.SPEND: "spend dice, play an artifact or end the turn",
    Phase.VICTIM: "pick the victim of {curse}",
    Phase.CANCEL: "cancel {curse}, or accept it",
    Phase.STUBBORN: 'shout "NO!", or let {curse} break',
    Phase.REROLL: "pick the dice to roll again",
    Phase.TURN_DIE: "turn a die",
    Phase.STEAL: "pick whom to steal a point from",
    Phase.LIFT: "pick the curse to lift",
    Phase.TEST: "pick who tests for slips",
}


def dice_text(handful: int, cards: CardSet) -> str:
    faces = [name for face, name in enumerate(cards.faces) for _ in range(showing(handful, face))]
    return ", ".join(faces) or "nothing"


def curses_text(curses: Ints, edition: Edition) -> str:
    return ", ".join(edition.curse_names[curse] for curse in curses_in(curses)) or "none"


def _pick_text(state: State, cards: CardSet, pick: int) -> str:
    """The faces of some dice; their numbers if not all of them are there."""
    if pick < 1 << int(state.num_dice):
        return dice_text(picked(state, pick), cards)
    return " and ".join(f"die {die}" for die in range(cards.dice) if pick >> die & 1)


def _reroll_name(state: State, cards: CardSet, kept: int) -> str:
    rolled = dice_rolled(state, kept)
    dice = counted(rolled, "die", "dice") if rolled > 0 else "the rest"
    price = "" if state.phase == Phase.REROLL else ", give up a die"
    return f"keep {_pick_text(state, cards, kept)}{price} and roll {dice}"


def action_name(state: State, config: Config, cards: CardSet, move: int, index: int) -> str:
    edition = Edition(config, cards)
    in_play = "the curse" if state.curse == NOTHING else edition.curse_names[state.curse]
    match Move(move):
        case Move.END_TURN:
            return "end the turn"
        case Move.ACCEPT:
            return f"let {in_play} break" if state.phase == Phase.STUBBORN else f"accept {in_play}"
        case Move.SHOUT_NO:
            return f'shout "NO!" and keep {in_play}'
        case Move.REROLL:
            return _reroll_name(state, cards, index)
        case Move.DRAW_CURSE:
            return f"pay {_pick_text(state, cards, PAIRS[index])} for a curse"
        case Move.DRAW_ARTIFACT:
            return f"pay {_pick_text(state, cards, PAIRS[index])} for an artifact"
        case Move.CAST:
            whom = " on every opponent" * edition.curses[index].every_opponent
            return f"cast {edition.curse_names[index]}{whom}"
        case Move.OPPONENT:
            opponent = agent_name(seat_after(config, state.player, 1 + index))
            if state.phase == Phase.TEST:
                return f"make {opponent} test for slips"
            stealing = state.phase == Phase.STEAL
            return f"steal a point from {opponent}" if stealing else f"put {in_play} on {opponent}"
        case Move.ARTIFACT:
            artifact = edition.artifacts[index]
            return f"play {artifact.name}: {EFFECT_TEXTS[artifact.effect]}"
        case Move.TURN_DIE:
            die, face = divmod(index, FACES)
            return f"turn {_pick_text(state, cards, 1 << die)} to {cards.faces[face]}"
        case Move.SHED:
            name = edition.curse_names[index]
            return f"lift {name}" if state.phase == Phase.LIFT else f"break {name} on purpose"


def _reroll_label(state: State, cards: CardSet, kept: int) -> str:
    thrown = _pick_text(state, cards, all_dice(state) & ~kept)
    keeping = f"; keep {_pick_text(state, cards, kept)}" if kept else ""
    if state.phase == Phase.REROLL:
        return f"roll {thrown} again{keeping}"
    return f"roll {counted(dice_rolled(state, kept), 'die', 'dice')} in place of {thrown}{keeping}"


def action_label(state: State, config: Config, cards: CardSet, move: int, index: int) -> str:
    name = action_name(state, config, cards, move, index)

    def paying(seat: int, points: int) -> str:
        return f"{name}: {agent_name(seat)} gets {counted(points, 'point')}"

    match Move(move):
        case Move.REROLL:
            return _reroll_label(state, cards, index)
        case Move.CAST:
            curse = config.curses[index]
            price = dice_text(curse.ingredients, cards)
            held = state.artifacts.hand_sizes
            may_cancel = not curse.hits_all and bool(sum(held) > held[state.player])
            points = counted(curse.casting_points, "point") + " unless it is cancelled" * may_cancel
            return f"{name} (pay {price}; score {points})"
        case Move.SHOUT_NO:
            return paying(state.casters[state.curse], config.stubborn_points)
        case Move.ACCEPT if state.phase == Phase.STUBBORN:
            return paying(state.casters[state.curse], config.curses[state.curse].breaking_points)
        case Move.ACCEPT:
            return paying(state.turn, config.curses[state.curse].casting_points)
        case Move.SHED if state.phase != Phase.LIFT:
            return paying(state.casters[index], config.curses[index].breaking_points)
    return name


def move_goes_on(before: State, after: State) -> bool:
    """Whether a card has been played, and has yet to be aimed."""
    return after.phase not in (Phase.ROLL, Phase.SPEND, Phase.CANCEL, Phase.STUBBORN)


def ending_text(state: State, config: Config, cards: CardSet) -> str:
    winner = next(seat for seat in range(config.num_players) if includes(state.winners, seat))
    return f"{agent_name(winner)} has reached {counted(config.goal, 'point')}."


_CURSE_EVENTS = {
    EventKind.CAST: "{who} casts {curse}",
    EventKind.AIMED: "{who} aims {curse} at {whom}",
    EventKind.CURSED: "{who} now suffers {curse}",
    EventKind.CANCELLED: "{who} cancels {curse}",
    EventKind.LIFTED: "{who} lifts {curse}",
    EventKind.SLIPPED: "{who} slips on {curse}",
    EventKind.SHOUTED_NO: '{who} shouts "NO!" and keeps {curse}',
    EventKind.BROKE: "{who} breaks {curse}",
    EventKind.INFECTED: "{who} passes {curse} on to {whom}",
    EventKind.BURIED: "{who} breaks {curse}, and it leaves the game",
}


def event_text(config: Config, cards: CardSet, event: Event) -> str:
    edition, who = Edition(config, cards), agent_name(event.seat)
    dice = dice_text(event.a + HALF_HANDFUL * event.b, cards)
    hidden = event.secret == HIDDEN
    match kind := EventKind(event.kind):
        case EventKind.LEFT_OUT:
            return f"the {edition.school_names[event.a]} school is left out"
        case EventKind.ROLLED:
            return f"{who} rolls {dice}"
        case EventKind.KEPT:
            return f"{who} {'gives up a die and ' * event.c}keeps {dice}"
        case EventKind.PAID:
            return f"{who} pays {dice}"
        case EventKind.DREW_CURSE:
            return f"{who} draws {'a curse' if hidden else edition.curse_names[event.secret]}"
        case EventKind.DREW_ARTIFACT:
            return (
                f"{who} draws {'an artifact' if hidden else edition.artifact_names[event.secret]}"
            )
        case EventKind.RESHUFFLED:
            return f"the discarded {'artifacts' if event.a else 'curses'} become a new pile"
        case EventKind.PLAYED:
            return f"{who} plays {edition.artifact_names[event.a]}"
        case EventKind.TURNED_DIE:
            return f"{who} turns {cards.faces[event.a]} to {cards.faces[event.b]}"
        case EventKind.TOOK_TARGET:
            return f"{who} takes the Target"
        case EventKind.TESTED:
            return f"{who} makes {agent_name(event.a)} test for slips"
        case EventKind.SCORED:
            verb = "scores" if event.a > 0 else "loses"
            return f"{who} {verb} {counted(abs(event.a), 'point')} and has {event.b}"
        case EventKind.ENDED_TURN:
            return f"{who} ends the turn"
    curse = edition.curse_names[event.a]
    return _CURSE_EVENTS[kind].format(who=who, curse=curse, whom=agent_name(event.b))


def prompt(state: State, config: Config, cards: CardSet) -> str:
    """What the seat to act has to decide."""
    curse = Edition(config, cards).curse_names[state.curse]
    return _PROMPTS[Phase(state.phase)].format(curse=curse)


def _traits(config: Config, edition: Edition, curse: int) -> list[str]:
    kind = config.curses[curse]
    traits = ["on every opponent"] if kind.hits_all else []
    traits += [] if kind.breaking == Breaking.PLAIN else [Breaking(kind.breaking).name.lower()]
    traits += (
        [f"costs its victim {counted(kind.dice_lost, 'die', 'dice')}"] if kind.dice_lost else []
    )
    return [*traits, "ties up " + (" and ".join(edition.burdens[curse].body_parts) or "nothing")]


def _held_line(config: Config, edition: Edition, curse: int) -> str:
    card = edition.curses[curse]
    points = f"{card.casting_points} to cast, {card.breaking_points} to break"
    facts = [", ".join(card.ingredients), points, f"slips {card.slip_chance:.0%}"]
    return f"  holds {card.name}: {'; '.join([*facts, *_traits(config, edition, curse)])}"


def _suffered_line(state: State, config: Config, edition: Edition, seat: int, curse: int) -> str:
    points, burden = config.curses[curse].breaking_points, edition.burdens[curse]
    stake = f"costs {points}"
    if not is_permanent(config, curse):
        stake = f"pays {agent_name(state.casters[curse])} {points}"
    facts = [stake, f"slips {slip_chance(state, config, seat, curse):.0%}"]
    facts += _traits(config, edition, curse)
    return f"  suffers {burden.name}: {'; '.join(facts)}"


def _seat_lines(
    state: State, config: Config, edition: Edition, seat: int, hand_is_open: bool
) -> list[str]:
    facts = [counted(state.points[seat], "point")]
    facts += [f"milestone {state.milestone[seat]}"] if state.milestone[seat] else []
    facts += [f"clumsiness {config.clumsiness[seat]:g}"] if config.clumsiness[seat] != 1 else []
    facts.append(counted(state.curses.hand_sizes[seat], "curse"))
    facts.append(counted(state.artifacts.hand_sizes[seat], "artifact"))
    lines = [f"{agent_name(seat)}: {'; '.join(facts)}"]
    for curse in curses_on(state, seat):
        lines.append(_suffered_line(state, config, edition, seat, curse))
    if hand_is_open:
        held = curses_in(state.curses.hands[seat])
        lines += [_held_line(config, edition, curse) for curse in held]
        for kind, artifact in enumerate(edition.artifacts):
            if copies := state.artifacts.hands[seat, kind]:
                name = artifact.name if copies == 1 else f"{artifact.name} ×{copies}"
                lines.append(f"  holds {name}: {EFFECT_TEXTS[artifact.effect]}")
    return lines


def text_view(state: State, config: Config, cards: CardSet, seat: int | None) -> str:
    edition = Edition(config, cards)
    schools = [name for n, name in enumerate(edition.school_names) if includes(state.schools, n)]
    target = "in the middle" if state.target == NOBODY else agent_name(state.target)
    lines = [f"Schools: {', '.join(schools)}. The first to {config.goal} points wins."]
    for other in range(config.num_players):
        lines += _seat_lines(state, config, edition, other, seat in (None, other))
    used = {
        "Discarded curses": curses_text(state.curses.discards, edition),
        "Discarded artifacts": listed(state.artifacts.discards, edition.artifact_names),
        "Out of the game": curses_text(state.curses.buried, edition),
    }
    lines += [
        f"Piles: {counted(state.curses.pile_size, 'curse')}, "
        f"{counted(state.artifacts.pile_size, 'artifact')}, "
        f"{counted(state.permanents_left, 'permanent curse')}.",
        *(f"{pile}: {names}" for pile, names in used.items() if names != "none"),
        f"Target: {target}. Dice of {agent_name(state.turn)}: {dice_text(state.handful, cards)}.",
    ]
    return "\n".join([*lines, status_line(state, config, prompt(state, config, cards))])

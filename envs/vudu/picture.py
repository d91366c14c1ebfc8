"""Vudù as a picture: the seats with their curses, the dice and the piles, and one hand."""

import math
from dataclasses import replace

from vexzoo.envs.authoring import (
    NOBODY,
    NOTHING,
    agent_name,
    counted,
    includes,
    listed,
    places_from,
)
from vexzoo.envs.authoring import drawing as colours
from vexzoo.envs.authoring.drawing import (
    FAINT,
    HEADING,
    INK,
    WHITE,
    Canvas,
    Card,
    Choice,
    Rect,
    Scene,
    draw_card,
    draw_cards,
    face_down,
    panel,
    seat_panel,
)
from vexzoo.envs.vudu.actions import Move
from vexzoo.envs.vudu.card_set import Edition
from vexzoo.envs.vudu.curse_sets import curses_in
from vexzoo.envs.vudu.curses import curses_on, is_permanent, slip_chance
from vexzoo.envs.vudu.dice import PAIRS, all_dice, pick_for, picked, showing
from vexzoo.envs.vudu.picture_faces import draw_face, draw_target
from vexzoo.envs.vudu.state import FACES, Breaking, EventKind, Phase
from vexzoo.envs.vudu.text import EFFECT_TEXTS, curses_text

_FILLS = {
    Breaking.PLAIN: WHITE,
    Breaking.STUBBORN: colours.ORANGE,
    Breaking.CONTAGIOUS: colours.LILAC,
    Breaking.PERMANENT: colours.GREY,
}

_DICE_INSTRUCTIONS = {
    Phase.ROLL: "Pick two dice to pay for a draw, or dice to roll again: that costs one of them.",
    Phase.SPEND: "Pick two dice to pay for a draw.",
    Phase.REROLL: "Pick the dice to roll again.",
    Phase.TURN_DIE: "Pick the die to turn.",
}


def draw(canvas: Canvas, box: Rect, scene: Scene) -> None:
    seats = scene.game_spec.num_players
    rows = 1 if seats <= 4 else 2
    hand, rest = box.cut_bottom(190 if rows == 1 else 140, 6)
    middle, rest = rest.cut_bottom(108, 6)
    for seat, cell in enumerate(rest.split(math.ceil(seats / rows), rows, gap=6)[:seats]):
        _draw_seat(canvas, cell, scene, seat)
    dice, middle = middle.cut_left(404, 6)
    in_play, middle = middle.cut_left(170, 6)
    piles, discards = middle.cut_left(270, 6)
    _draw_dice(canvas, dice, scene)
    _draw_curse_in_play(canvas, in_play, scene)
    _draw_piles(canvas, piles, scene)
    _draw_discards(canvas, discards, scene)
    _draw_open_hand(canvas, hand, scene)


def _edition(scene: Scene) -> Edition:
    return Edition(scene.config, scene.cards)


def _curse(scene: Scene, curse: int, stakes: str, chance: float) -> Card:
    kind, burden = scene.config.curses[curse], _edition(scene).burdens[curse]
    breaking = Breaking(kind.breaking)
    facts = [stakes, f"slips\N{NO-BREAK SPACE}{chance:.0%}", "/".join(burden.body_parts)]
    facts += ["hits all"] if kind.hits_all else []
    facts += [f"dice\N{NO-BREAK SPACE}−{kind.dice_lost}"] if kind.dice_lost else []
    facts += [] if breaking == Breaking.PLAIN else [breaking.name.lower()]
    return Card(burden.name, "; ".join(filter(None, facts)), _FILLS[breaking], tip=burden.task)


def _held_curse(scene: Scene, curse: int) -> Card:
    held = _edition(scene).curses[curse]
    stakes = f"cast +{held.casting_points}, break +{held.breaking_points}"
    card = _curse(scene, curse, stakes, held.slip_chance)
    return replace(card, tip=f"Needs {', '.join(held.ingredients)}. {card.tip}")


def _suffered_curse(scene: Scene, seat: int, curse: int) -> Card:
    state, config = scene.state, scene.config
    points = config.curses[curse].breaking_points
    stakes = f"costs {points}"
    if not is_permanent(config, curse):
        stakes = f"{agent_name(state.casters[curse])} gets {points}"
    touched = [(event.seat, event.a) for event in scene.just(EventKind.CURSED, EventKind.SLIPPED)]
    touched += [(event.b, event.a) for event in scene.just(EventKind.INFECTED)]
    return replace(
        _curse(scene, curse, stakes, slip_chance(state, config, seat, curse)),
        choices=[(Move.SHED, curse)] if seat == state.player else [],
        marked=(seat, curse) in touched,
    )


def _held_curses(scene: Scene, seat: int) -> list[int]:
    return curses_in(scene.state.curses.hands[seat])


def _held_artifacts(scene: Scene, seat: int) -> list[Card]:
    hand, acts = scene.state.artifacts.hands[seat], seat == scene.state.player
    return [
        Card(
            artifact.name,
            f"artifact: {EFFECT_TEXTS[artifact.effect]}",
            colours.BLUE,
            hand[kind],
            choices=[(Move.ARTIFACT, kind)] if acts else [],
        )
        for kind, artifact in enumerate(_edition(scene).artifacts)
        if hand[kind]
    ]


def _draw_seat(canvas: Canvas, box: Rect, scene: Scene, seat: int) -> None:
    state, config = scene.state, scene.config
    aim = [(Move.OPPONENT, places_from(config, state.player, seat) - 1)]
    inside = seat_panel(canvas, scene, box, seat, f"{state.points[seat]} of {config.goal}", aim)
    if any(event.seat == seat for event in scene.just(EventKind.SCORED)):
        canvas.mark(box.cut_top(HEADING)[0])
    line, inside = inside.cut_top(26, 4)
    if state.target == seat:
        badge, line = line.cut_right(78, 4)
        _draw_target_badge(canvas, badge, "Target")
    canvas.text(line, _seat_facts(scene, seat), 12, FAINT, align="left")
    if scene.seat is None:
        titles = [_held_curse(scene, curse).title for curse in _held_curses(scene, seat)]
        titles += [card.title for card in _held_artifacts(scene, seat)]
        hand, inside = inside.cut_bottom(max(38, inside.height / 5), 2)
        canvas.text(hand, f"Holds {', '.join(titles) or 'nothing'}", 12, align="left")
        canvas.spot(hand, "\n".join([f"The hand of {agent_name(seat)}", *titles]))
    cards = [_suffered_curse(scene, seat, curse) for curse in curses_on(state, seat)]
    draw_cards(canvas, inside, cards, inside.width, 46)
    if not cards:
        canvas.text(inside.cut_top(20)[0], "Suffers no curse", 12, FAINT, align="left")


def _seat_facts(scene: Scene, seat: int) -> str:
    state, clumsiness = scene.state, scene.config.clumsiness[seat]
    curses, artifacts = state.curses.hand_sizes[seat], state.artifacts.hand_sizes[seat]
    facts = [f"Hand: {counted(curses, 'curse')}, {counted(artifacts, 'artifact')}"]
    facts += (
        [f"milestone\N{NO-BREAK SPACE}{state.milestone[seat]}"] if state.milestone[seat] else []
    )
    facts += [f"clumsiness\N{NO-BREAK SPACE}{clumsiness:g}"] if clumsiness != 1 else []
    return "; ".join(facts)


def _draw_target_badge(canvas: Canvas, box: Rect, words: str) -> None:
    sign, label = box.cut_left(26, 3)
    draw_target(canvas, sign.square())
    canvas.text(label, words, 12, bold=True, align="left")
    canvas.spot(box, "The Target\nNo curse can be aimed at its holder.")


def _dice_choices(scene: Scene, pick: int) -> list[Choice]:
    """What these dice can be picked for. Of like dice, actions name the first ones."""
    state, config = scene.state, scene.config
    kept = pick_for(state, picked(state, all_dice(state) & ~pick))
    first = pick_for(state, picked(state, pick))
    choices: list[Choice] = [(Move.REROLL, kept)]
    for pair in range(config.num_pairs):
        if PAIRS[pair] == first:
            choices += [(Move.DRAW_CURSE, pair), (Move.DRAW_ARTIFACT, pair)]
    for die in range(state.num_dice):
        if first == 1 << die:
            choices += [(Move.TURN_DIE, die * FACES + face) for face in range(FACES)]
    return choices


def _draw_dice(canvas: Canvas, box: Rect, scene: Scene) -> None:
    state = scene.state
    inside = panel(canvas, box, f"Unspent dice of {agent_name(state.turn)}")
    if scene.legal and state.phase in _DICE_INSTRUCTIONS:
        dice = range(state.num_dice)
        moves = {
            tuple(die for die in dice if pick >> die & 1): _dice_choices(scene, pick)
            for pick in range(1, all_dice(state) + 1)
        }
        canvas.combine(_DICE_INSTRUCTIONS[Phase(state.phase)], moves)
    for die, cell in enumerate(inside.pack(state.num_dice, 72, 78, 6)):
        face = state.dice[die]
        name = scene.cards.faces[face]
        canvas.rectangle(cell, WHITE, INK, 2, 12)
        label, icon = cell.inset(4, 5).cut_bottom(18, 2)
        draw_face(canvas, icon.square(), face)
        canvas.text(label, name, 13)
        canvas.spot(cell, name, piece=die)
    if scene.just(EventKind.ROLLED, EventKind.TURNED_DIE):
        canvas.mark(box)


def _draw_curse_in_play(canvas: Canvas, box: Rect, scene: Scene) -> None:
    state = scene.state
    inside = panel(canvas, box, "Curse in play")
    if state.curse != NOTHING:
        choices = [(Move.CAST, state.curse)]
        draw_card(canvas, inside, replace(_held_curse(scene, state.curse), choices=choices))
    elif state.target == NOBODY:
        _draw_target_badge(canvas, inside.cut_bottom(30)[0], "Nobody holds the Target")


def _draw_piles(canvas: Canvas, box: Rect, scene: Scene) -> None:
    state, pairs = scene.state, range(scene.config.num_pairs)
    piles = [
        face_down(f"Curses\n{state.curses.pile_size}", [(Move.DRAW_CURSE, p) for p in pairs]),
        face_down(
            f"Artifacts\n{state.artifacts.pile_size}", [(Move.DRAW_ARTIFACT, p) for p in pairs]
        ),
        face_down(f"Permanent\n{state.permanents_left}"),
    ]
    draw_cards(canvas, panel(canvas, box, "Piles: a draw costs two dice"), piles, 90, 78)


def _draw_discards(canvas: Canvas, box: Rect, scene: Scene) -> None:
    state, edition = scene.state, _edition(scene)
    schools = [name for n, name in enumerate(edition.school_names) if includes(state.schools, n)]
    words = f"Discarded curses: {curses_text(state.curses.discards, edition)}"
    if state.artifacts.num_discards:
        words += (
            f". Discarded artifacts: {listed(state.artifacts.discards, edition.artifact_names)}"
        )
    if any(state.curses.buried):
        words += f". Out of the game: {curses_text(state.curses.buried, edition)}"
    inside = panel(canvas, box, f"Schools: {', '.join(schools)}")
    canvas.text(inside, words, 12, align="left", top=True)
    canvas.spot(box, f"Schools: {', '.join(schools)}\n{words}")


def _draw_open_hand(canvas: Canvas, box: Rect, scene: Scene) -> None:
    state, config = scene.state, scene.config
    seat = state.player if scene.seat is None else scene.seat
    curses, artifacts = _held_curses(scene, seat), _held_artifacts(scene, seat)
    inside = panel(canvas, box, f"The hand of {agent_name(seat)}")
    cells = inside.pack(len(curses) + len(artifacts), 190, 140, 6)
    for curse, cell in zip(curses, cells, strict=False):
        choices = [(Move.CAST, curse)] if seat == state.player else []
        card = replace(_held_curse(scene, curse), choices=choices)
        row = draw_card(canvas, cell, card, 14, footer=cell.height * 0.3)
        needs = config.curses[curse].ingredients
        faces = [face for face in range(FACES) for _ in range(showing(needs, face))]
        for face, icon in zip(faces, row.pack(len(faces), row.height, row.height), strict=True):
            draw_face(canvas, icon.square(), face)
    for card, cell in zip(artifacts, cells[len(curses) :], strict=True):
        draw_card(canvas, cell, card, 14)

"""Verflixxt as a picture: the course, the supplies and the seats."""

import math

from vexzoo.envs.authoring import NOTHING, agent_name, counted, listed, places_from
from vexzoo.envs.authoring import drawing as colours
from vexzoo.envs.authoring.drawing import (
    FAINT,
    INK,
    WHITE,
    Canvas,
    Card,
    Choice,
    Rect,
    Scene,
    caption,
    draw_card,
    draw_cards,
    face_down,
    panel,
    seat_panel,
    seat_token,
)
from vexzoo.envs.verflixxt.actions import Move
from vexzoo.envs.verflixxt.board import finish_of, first_pawn, hat_on, is_path, owner_of
from vexzoo.envs.verflixxt.card_set import card_names, tile_names
from vexzoo.envs.verflixxt.holdings import tiles_of
from vexzoo.envs.verflixxt.scoring import score
from vexzoo.envs.verflixxt.state import (
    CURSED_CAP,
    HAPPY_HAT,
    START,
    EventKind,
    Face,
    FlixxyDie,
    Phase,
)
from vexzoo.envs.verflixxt.text import FLIXXY_FACES, HAT_NAMES, pawn_name

_FILLS = {
    Face.MINUS: colours.ORANGE,
    Face.PLUS: colours.BLUE,
    Face.CLOVER: WHITE,
    Face.RISK: colours.LILAC,
    Face.VERFLIXXT: colours.YELLOW,
}
_LABELS = {
    Face.MINUS: "−{}",
    Face.PLUS: "+{}",
    Face.CLOVER: "♣",
    Face.RISK: "±{}",
    Face.VERFLIXXT: "V!",
}
_TIPS = {
    Face.CLOVER: "Turns your worst minus tile into plus.",
    Face.RISK: "Plus if you hold an even number of risk tiles, else minus.",
    Face.VERFLIXXT: "Who leaves it empty passes their last tile to the next seat.",
}
_TOP_HAT = [(0, 1), (0, 0.7), (0.22, 0.7), (0.15, 0), (0.85, 0), (0.78, 0.7), (1, 0.7), (1, 1)]
_CAP = [(0.05, 1), (0.62, -0.1), (0.95, 1)]
_TOWER = [(0, 1), (0, 0), (0.24, 0), (0.24, 0.16), (0.38, 0.16), (0.38, 0), (0.62, 0)]
_TOWER += [(0.62, 0.16), (0.76, 0.16), (0.76, 0), (1, 0), (1, 1)]
_BIRD = [(0, 0.3), (0.3, 0.45), (0.5, 0.4), (0.52, 0.1), (0.66, 0), (0.8, 0.1), (1, 0.22)]
_BIRD += [(0.82, 0.32), (0.82, 0.6), (0.62, 0.82), (0.66, 1), (0.4, 1), (0.44, 0.84), (0.16, 0.7)]
_GAP = 12
_SUPPLIES = 66  # their height


def draw(canvas: Canvas, box: Rect, scene: Scene) -> None:
    seats, rest = box.cut_bottom(164, 8)
    if scene.config.nochmal:
        supplies, rest = rest.cut_bottom(_SUPPLIES, 6)
        _draw_nochmal_supplies(canvas, supplies, scene)
    supplies, course = rest.cut_bottom(_SUPPLIES, 10)
    _draw_course(canvas, course, scene)
    _draw_supplies(canvas, supplies, scene)
    for seat, cell in enumerate(seats.split(scene.game_spec.num_players)):
        _draw_seat(canvas, cell, scene, seat)


def _tile(scene: Scene, kind: int, marked: bool = False) -> Card:
    tile = scene.config.tiles[kind]
    face = Face(tile.face)
    label = _LABELS[face].format(tile.points)
    return Card(label, fill=_FILLS[face], tip=_TIPS.get(face, ""), marked=marked)


def _winding_cells(box: Rect, count: int) -> list[Rect]:
    rows = math.ceil(math.sqrt(count / 2.5))
    columns = math.ceil(count / rows)
    cells = box.split(columns, rows, _GAP)
    lines = [cells[row * columns : (row + 1) * columns] for row in range(rows)]
    return [cell for row, line in enumerate(lines) for cell in line[:: -1 if row % 2 else 1]]


def _draw_arrow(canvas: Canvas, here: Rect, there: Rect) -> None:
    if there.y > here.y:
        middle = min(here, there, key=lambda box: box.width).at(0.5, 0)[0]
        arrow = Rect(middle - 12, here.bottom + 1, 24, _GAP - 2)
        canvas.polygon(arrow, [(0, 0), (1, 0), (0.5, 1)], FAINT)
    else:
        tip = int(there.x > here.x)
        arrow = Rect(min(here.right, there.right) + 2, here.at(0, 0.5)[1] - 10, _GAP - 4, 20)
        canvas.polygon(arrow, [(1 - tip, 0), (1 - tip, 1), (tip, 0.5)], FAINT)


def _draw_course(canvas: Canvas, box: Rect, scene: Scene) -> None:
    # The start and the finish hold every pawn at some time, so each gets two cells if it can.
    first, second, *others = _winding_cells(box, scene.config.num_tiles + 4)
    finish = finish_of(scene.state)
    cells = [first.joined(second), *others]
    if cells[finish].y == cells[finish + 1].y:
        cells[finish] = cells[finish].joined(cells[finish + 1])
    for place in range(finish):
        _draw_arrow(canvas, cells[place], cells[place + 1])
    for place in range(finish + 1):
        _draw_place(canvas, cells[place], scene, place)


def _draw_place(canvas: Canvas, box: Rect, scene: Scene, place: int) -> None:
    state, config = scene.state, scene.config
    heading, floor = box.inset(5, 3).cut_top(min(24, box.height / 4), 2)
    if is_path(state, place):
        tile = _tile(scene, state.course[place])
        tip = f"Tile {place}: {tile_names(config)[state.course[place]]}\n{tile.tip}".strip()
    else:
        tile = Card("Start" if place == START else "Finish", fill=colours.GREY)
        tip = tile.name
    canvas.rectangle(box, tile.fill, FAINT)
    canvas.text(heading, tile.name, 20, bold=True, align="left")
    if is_path(state, place):
        canvas.text(heading, str(place), 12, FAINT, align="right")

    pawns = [
        pawn
        for seat in range(config.num_players)
        for pawn in range(first_pawn(seat), first_pawn(seat) + config.num_pawns)
        if state.pawns[pawn] == place
    ]
    guards = [guard for guard in range(config.num_guards) if state.guards[guard] == place]
    own = [pawn - first_pawn(state.player) for pawn in pawns if owner_of(pawn) == state.player]
    canvas.spot(box, tip, [(Move.ATTACK, pawn) for pawn in own])
    if place == finish_of(state):
        guards = []  # they are out of the game
    cells = floor.pack(len(pawns) + len(guards) + int(state.flixxy == place), 36, 48, 2)
    if state.flixxy == place:
        _draw_flixxy(canvas, cells.pop(), scene)
    for pawn, cell in zip(pawns, cells, strict=False):
        _draw_pawn(canvas, cell, scene, pawn, pawns)
    for guard, cell in zip(guards, cells[len(pawns) :], strict=True):
        _draw_tower(canvas, cell.part(0.1, 0.25, 0.8, 0.75), str(guard))
        first = [(Move.GUARD, guards[0])]
        canvas.spot(cell, f"Guard {guard}", [(Move.GUARD, guard)], stand_ins=first)
        if any(event.a == guard for event in scene.just(EventKind.MOVED_GUARD)):
            canvas.mark(cell)


def _draw_flixxy(canvas: Canvas, box: Rect, scene: Scene) -> None:
    _draw_bird(canvas, box.part(0, 0.25, 1, 0.75).square())
    canvas.spot(box, "Flixxy", [(Move.FLIXXY, 0)])
    if scene.just(EventKind.MOVED_FLIXXY):
        canvas.mark(box)


def _draw_bird(canvas: Canvas, box: Rect) -> None:
    canvas.polygon(box, _BIRD, "#d7263d", INK)


def _draw_tower(canvas: Canvas, box: Rect, label: str) -> None:
    canvas.polygon(box, _TOWER, "#8b8e96", INK)
    canvas.text(box.part(0, 0.2, 1, 0.8), label, 13, WHITE, bold=True)


def _draw_hat(canvas: Canvas, box: Rect, hat: int) -> None:
    shape, fill = (_TOP_HAT, WHITE) if hat == HAPPY_HAT else (_CAP, INK)
    canvas.polygon(box, shape, fill, INK)


def _pawn_choices(scene: Scene, pawn: int, company: list[int]) -> list[Choice]:
    state, seat, hat = scene.state, owner_of(pawn), hat_on(scene.state, pawn)
    if state.phase == Phase.HAT and pawn != state.arrived:
        if state.arrived not in company:
            return []
        distance = places_from(scene.config, state.player, seat)
        return [(Move.GIVE_HAT, distance) if hat == NOTHING else (Move.TAKE_HAT, hat)]
    if seat != state.player:
        return []
    choices: list[Choice] = [(Move.PAWN, pawn - first_pawn(seat))]
    return [*choices, (Move.REVERSE, 0)] if hat == CURSED_CAP else choices


def _draw_pawn(canvas: Canvas, box: Rect, scene: Scene, pawn: int, company: list[int]) -> None:
    hat = hat_on(scene.state, pawn)
    body = box.part(0, 0.25, 1, 0.75).square()
    seat_token(canvas, body, owner_of(pawn), pawn_name(pawn))
    tip = f"Pawn {pawn_name(pawn)} of {agent_name(owner_of(pawn))}"
    if hat != NOTHING:
        _draw_hat(canvas, body.part(0.05, -0.33, 0.9, 0.55), hat)
        tip += f", with {HAT_NAMES[hat]}"
    # Of pawns that are alike only the first may move or get a hat, and any of them stands for it.
    first = next(
        each
        for each in company
        if (owner_of(each), hat_on(scene.state, each)) == (owner_of(pawn), hat)
    )
    choices = _pawn_choices(scene, first, company)
    canvas.spot(box, tip, choices if pawn == first else [], stand_ins=choices)
    moved = [event.a for event in scene.just(EventKind.MOVED_PAWN)]
    if pawn in moved + [event.b for event in scene.just(EventKind.GOT_HAT)]:
        canvas.mark(box)


def _value_in_play(scene: Scene) -> Card:
    state, config = scene.state, scene.config
    if not config.with_cards:
        return Card(str(state.value))
    kinds = [k for k in range(config.num_card_kinds) if config.cards[k].value == state.value]
    fill = colours.YELLOW if state.may_double else colours.ORANGE
    return Card(str(state.value), fill=fill, choices=[(Move.CARD, kind) for kind in kinds])


def _draw_supplies(canvas: Canvas, box: Rect, scene: Scene) -> None:
    state, config = scene.state, scene.config
    value, rest = box.cut_left(104, 8)
    value = panel(canvas, value, "Card in play" if config.with_cards else "Die")
    if state.phase == Phase.MOVE and scene.to_act is not None:
        draw_card(canvas, value, _value_in_play(scene), 24)
    if config.with_cards:
        discs, rest = rest.cut_left(250, 8)
        left = config.discs[state.discs_taken : config.num_discs]
        discs = panel(canvas, discs, "Discs for an exact finish, next first")
        draw_cards(canvas, discs, [Card(f"+{points}") for points in left], 34, 34)
        discards, rest = rest.cut_left(470, 8)
        _draw_discards(canvas, discards, scene)
    _draw_key(canvas, panel(canvas, rest, "Key"), scene)


def _draw_nochmal_supplies(canvas: Canvas, box: Rect, scene: Scene) -> None:
    state, config = scene.state, scene.config
    die, rest = box.cut_left(104, 8)
    die = panel(canvas, die, "Flixxy's die")
    if scene.to_act is not None:
        draw_card(canvas, die, Card(FLIXXY_FACES[FlixxyDie(state.flixxy_die)]), 16)
    chips, key = rest.cut_left(250, 8)
    left = config.chips[state.chips_taken : config.num_chips]
    chips = panel(canvas, chips, "Chips for a lap of Flixxy, next first")
    draw_cards(canvas, chips, [Card(f"+{points}") for points in left], 34, 34)
    bird, tile = panel(canvas, key, "Key to nochmal").split(2)
    sign, words = bird.cut_left(30, 6)
    _draw_bird(canvas, sign.square())
    canvas.text(words, "Flixxy moves like a pawn of whoever moves it.", 12, align="left")
    sign, words = tile.cut_left(38, 6)
    draw_card(canvas, sign, Card(_LABELS[Face.VERFLIXXT], fill=_FILLS[Face.VERFLIXXT]))
    canvas.text(words, _TIPS[Face.VERFLIXXT], 12, align="left")


def _draw_discards(canvas: Canvas, box: Rect, scene: Scene) -> None:
    state, config = scene.state, scene.config
    heading = f"Draw pile: {counted(state.pile_size, 'card')}. Discards, by value (» yellow):"
    inside = panel(canvas, box, heading)
    kinds = range(config.num_card_kinds)
    for kind, cell in zip(kinds, inside.split(len(kinds), gap=2), strict=True):
        face, count = cell.cut_top(20)
        card = _card(scene, kind)
        canvas.rectangle(face, card.fill, FAINT, radius=3)
        canvas.text(face, card.name, 11, bold=True)
        canvas.text(count, f"×{state.discards[kind]}", 12, INK if state.discards[kind] else FAINT)
    canvas.spot(box, f"Discards: {listed(state.discards, card_names(config))}")


def _draw_key(canvas: Canvas, box: Rect, scene: Scene) -> None:
    config = scene.config
    entries = ["guard", "♣ clover"]
    if config.with_cards:
        happy, cursed = config.hat_points
        entries = ["guard", "♣ clover\n± risk", f"happy hat {happy:+}", f"cursed cap {cursed:+}"]
    cells = box.pack(len(entries), 110, box.height)
    for index, (entry, cell) in enumerate(zip(entries, cells, strict=True)):
        sign, words = cell.cut_left(0 if index == 1 else 24, 4)
        canvas.text(words, entry, 12, align="left")
        if index == 0:
            _draw_tower(canvas, sign.inset(1, 4), "")
        elif index > 1:
            _draw_hat(canvas, sign.inset(0, 9), index - 2)


def _card(scene: Scene, kind: int, playable: bool = False) -> Card:
    card = scene.config.cards[kind]
    return Card(
        f"{card.value}{'»' if card.yellow else ''}",
        fill=colours.YELLOW if card.yellow else colours.ORANGE,
        tip="Yellow: you may play your other card too." if card.yellow else "Orange",
        choices=[(Move.CARD, kind)] if playable else [],
    )


def _draw_sums(canvas: Canvas, box: Rect, scene: Scene, seat: int) -> None:
    """What the seat's score is made of."""
    standing, config = scene.state.standings[seat], scene.config
    parts = [
        ("Tiles", standing.tile_points, True),
        ("Discs", standing.disc_points, config.with_cards),
        ("Chips", standing.chip_points, config.nochmal),
        ("Hats", standing.hat_points, standing.hat_points != 0),
    ]
    lines = [f"{name} {points:+}" for name, points, shown in parts if shown]
    canvas.text(box, "\n".join(lines), 13, align="right", top=True)
    remark = "\nA hat counts once its wearer is home." if config.with_cards else ""
    canvas.spot(box, ", ".join(lines) + remark)


def _draw_seat(canvas: Canvas, box: Rect, scene: Scene, seat: int) -> None:
    state, config = scene.state, scene.config
    inside = seat_panel(canvas, scene, box, seat, f"{score(state, config, seat):.0f} pts")
    if config.with_cards or config.nochmal:
        top, inside = inside.cut_top(56 if config.nochmal else 44, 4)
        hand, sums = top.cut_left(min(96, top.width / 2), 4)
        _draw_hand(canvas, hand, scene, seat)
        _draw_sums(canvas, sums, scene, seat)
    _draw_collected(canvas, inside, scene, seat)


def _draw_hand(canvas: Canvas, box: Rect, scene: Scene, seat: int) -> None:
    state = scene.state
    held = [kind for kind in state.hands[seat] if kind != NOTHING]
    cards = [face_down("?")] * len(held)
    if scene.sees_hand_of(seat):
        playable = seat == state.player and state.phase in (Phase.CARD, Phase.DOUBLE)
        cards = [_card(scene, kind, playable) for kind in held]
    draw_cards(canvas, box, cards, 46, 44, 20)


def _draw_collected(canvas: Canvas, box: Rect, scene: Scene, seat: int) -> None:
    kinds = tiles_of(scene.state, seat)
    new = {event.a for event in scene.just(EventKind.TOOK_TILE) if event.seat == seat}
    new |= {event.a for event in scene.just(EventKind.PASSED_TILE) if event.b == seat}
    tiles = [
        _tile(scene, kind, marked=kind in new and kind not in kinds[entry + 1 :])
        for entry, kind in enumerate(kinds)
    ]
    heading = "Tiles, oldest first" if scene.config.nochmal else "Tiles"
    draw_cards(canvas, caption(canvas, box, heading if tiles else "No tiles"), tiles, 38, 26)

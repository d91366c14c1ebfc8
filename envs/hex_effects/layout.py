"""The fields of Hex Effects' observation, and their columns."""

from dataclasses import replace
from enum import IntEnum
from typing import cast

import numpy as np

from vexzoo.envs.authoring import Columns, ObservationField, columns, numbered
from vexzoo.envs.hex_effects.actions import Move
from vexzoo.envs.hex_effects.state import MAX_AMOUNT, Config, Phase

# Exact in single precision, which spares each float a conversion.
HALF, QUARTER = cast(float, np.float32(0.5)), cast(float, np.float32(0.25))


class Field(IntEnum):
    PHASE = 0
    ROLES = 1
    TURN = 2
    TARGET = 3
    DEAL = 4
    JINX = 5
    SEATS = 6
    PARTNERS = 7
    MY_SHADOW = 8
    MY_REMEDIES = 9
    RIVAL_SHADOWS = 10
    COVERS = 11
    CARDS = 12
    PUBLIC = 13
    KNOWN = 14
    EXPOSED = 15
    GLIMPSES = 16
    HANDS = 17
    DECK = 18


class Role(IntEnum):
    """The rows of the field `ROLES`."""

    TO_ACT = 0
    HAS_THE_TURN = 1
    OPPONENT = 2


TURN = columns(
    moves_left="the moves left in this turn",
    may_deal="a deal may still be offered",
    picks_left="the cards still to pick",
    jinxed="the inflictor has yet to suffer",
    deck="the share of the cards that is in the deck",
)
DEALT_CARD = columns(
    in_hand="copies in my hand",
    treats_me="it treats a Hex of mine",
    treats_offerer="it treats a Hex of the offerer's",
    is_action="is an Action card",
)
DEAL = columns(
    untreated="the offerer's untreated Hexes",
    offered=(DEALT_CARD, "the card offered"),
    wanted=(DEALT_CARD, "the card wanted"),
)
HARM = columns(
    covers="covers lost",
    taken="cards taken, in fours",
    discarded="cards discarded, in fours",
    time="1 for a turn lost, ¼ for a move or a draw",
)
JINX = columns(untreated="the inflictor's untreated Hexes", harm=(HARM, "the harm to it"))
SEAT = columns(
    untreated="its untreated Hexes",
    hand_size="its cards in hand",
    remedies="its Remedies in use",
    snake_oils="its Snake Oils in use",
    lose_turns="the turns that it is to lose",
    fewer_moves="the moves that it is to lose",
    fewer_draws="the draws that it is to lose",
)
PARTNER = columns(
    untreated="its untreated Hexes",
    hand_size="its cards in hand",
    offer_treats_it="my offer treats a Hex of its",
    known_cures="my untreated Hexes for which I know that it holds a Remedy, in twos",
)
SLOT = columns(
    untreated="the Hex is untreated",
    under_remedy="is under a Remedy",
    under_snake_oil="is under Snake Oil",
    can_be_given="is not in the Shadow, and can be given",
    harm=(HARM, "its harm"),
)
MY_SLOT = columns(SLOT, holds_remedy="I hold a Remedy for it")
RIVAL_SLOT = columns(
    SLOT,
    nearness="1 / the rival's untreated Hexes",
    of_use="I could give it, or use its Remedy",
    holds_remedy="I know that the rival holds a Remedy for it",
)
REMEDY = columns(
    playable="I hold it, and it treats a Hex of mine",
    opens_to="the Hexes that it would newly open me to, in twos",
    harm=(HARM, "the harm of the Hex that it treats"),
)
CARD = columns(
    in_hand="copies in my hand",
    is_hex="is a Hex",
    is_disaster="is the Disaster",
    is_jinx="is the Jinx",
    is_snake_oil="is Snake Oil",
    treats_me="it treats a Hex of mine",
    concerns_rivals="the share of my rivals that it treats or can be given to",
    concerns_opponent="it treats, or can be given to, the seat that I deal with or fight",
    opponent_holds="copies that I know that seat to hold",
    unseen="copies unseen",
    discarded="copies discarded",
    is_offered="it is offered, or paid for an alchemy",
    is_wanted="it is wanted",
)
PLAIN_SLOT = columns(
    untreated="the Hex is untreated", cover="1 if it is under a Remedy, −1 under Snake Oil"
)
PLAIN_CARD = columns(
    in_hand="copies in my hand",
    discarded="copies discarded",
    is_offered="it is offered, or paid for an alchemy",
    is_wanted="it is wanted",
)


def observation_fields(config: Config) -> dict[Field, ObservationField]:
    seats, hexes, kinds = config.num_players, config.num_hexes, numbered("card", config.num_kinds)
    rivals, remedies, deals = seats - 1, config.num_remedies, int(config.with_deals)
    by_seat, most = numbered("seat", seats), float(max(HALF * config.num_cards, MAX_AMOUNT))

    def rows(count: int, row: Columns, meaning: str, *moves: Move) -> ObservationField:
        return ObservationField((count, row), meaning, high=most, rows_for=moves)

    return {
        Field.PHASE: ObservationField(Phase, "one-hot"),
        Field.ROLES: ObservationField(
            (Role, by_seat), "one-hot rows: the seat to act; whose turn it is; its opponent"
        ),
        Field.TURN: ObservationField(TURN, "the turn so far", high=most),
        Field.TARGET: ObservationField(
            numbered("hex", hexes), "one-hot: the Hex that is triggered, or is to be robbed"
        ),
        Field.DEAL: rows(deals, DEAL, "if I am to answer an offer", Move.ACCEPT),
        Field.JINX: rows(1, JINX, "if I am asked about a Jinx", Move.JINX),
        Field.SEATS: rows(seats, SEAT, "by seat"),
        Field.PARTNERS: rows(rivals * deals, PARTNER, "by rival, while I pick one", Move.PARTNER),
        Field.MY_SHADOW: rows(hexes, MY_SLOT, "by Hex", Move.SNAKE_OIL),
        Field.MY_REMEDIES: rows(remedies, REMEDY, "by Remedy, if I could use it", Move.TREAT),
        Field.RIVAL_SHADOWS: rows(
            rivals * hexes,
            RIVAL_SLOT,
            "by rival, then Hex, if it has it or can be given it",
            Move.GIVE_HEX,
            Move.DISASTER,
            Move.STEAL,
        ),
        Field.COVERS: ObservationField(
            (seats, numbered("remedy", remedies if _remedies_share_a_hex(config) else 0)),
            "by seat: the Remedies in use; only in sets with several for one Hex",
        ),
        Field.CARDS: rows(
            kinds.width, CARD, "by kind of card", Move.OFFER, Move.WANT, Move.DISCARD, Move.TAKE
        ),
        Field.PUBLIC: rows(seats, kinds, "by seat: the copies that everybody knows it to hold"),
        Field.KNOWN: rows(rivals, kinds, "by rival: the copies that I know it to hold"),
        Field.EXPOSED: rows(rivals, kinds, "by rival: the copies of mine that it knows of"),
        Field.GLIMPSES: rows(
            seats, by_seat, "by holder: the least number of its cards that a seat knows in private"
        ),
        Field.HANDS: ObservationField(
            (seats, kinds), "by seat: copies in hand", high=most, secret=True
        ),
        Field.DECK: ObservationField(
            numbered("depth", config.num_cards),
            "the deck from the top: (kind + 1) / kinds",
            secret=True,
        ),
    }


def plain_fields(config: Config) -> dict[Field, ObservationField]:
    """The default's fields that hold facts, with only their columns of facts."""
    previews = Field.DEAL, Field.JINX, Field.PARTNERS, Field.MY_REMEDIES
    fields = {
        name: field
        for name, field in observation_fields(config).items()
        if name not in previews and not field.secret
    }
    for name, meaning in (Field.MY_SHADOW, "by Hex"), (Field.RIVAL_SHADOWS, "by rival, then Hex"):
        shape = fields[name].dimensions[0], PLAIN_SLOT
        fields[name] = replace(fields[name], shape=shape, meaning=meaning, low=-1.0, high=1.0)
    fields[Field.CARDS] = replace(fields[Field.CARDS], shape=(config.num_kinds, PLAIN_CARD))
    return fields


def _remedies_share_a_hex(config: Config) -> bool:
    treated = config.hex_of[config.num_hexes : config.disaster].tolist()
    return len(set(treated)) < len(treated)

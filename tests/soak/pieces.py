"""Counting each game's pieces, wherever they lie. A count never changes during a game.

Each function takes many states and gives [game, kind of piece]. They use none of the rules' code.
"""

import numpy as np

from vexzoo.envs.vudu.state import CURSES_A_WORD, Phase


def by_kind(items, present, kinds):
    """For each game, how many of its items that are present are of each kind."""
    games = np.nonzero(present)[0]
    found = items[present]
    assert ((found >= 0) & (found < kinds)).all(), "a piece is of no kind"
    return np.bincount(games * kinds + found, minlength=len(items) * kinds).reshape(-1, kinds)


def in_rows(items, sizes, kinds):
    """The same for rows, such as piles, whose first `sizes` items count."""
    return by_kind(items, np.arange(items.shape[-1]) < sizes[..., None], kinds)


def counts(rows, kinds):
    """The sum of one or more rows of counts a game."""
    assert (rows >= 0).all(), "a count is negative"
    return rows[..., :kinds].reshape(len(rows), -1, kinds).sum(axis=1, dtype=int)


def verflixxt(states, config):
    kinds, seats = config.num_tile_kinds, config.num_players
    tiles = in_rows(states["course"][:, 1:], states["length"], kinds)
    tiles += in_rows(states["collected"]["kind"], states["num_collected"], kinds)
    places = states["pawns_on"].shape[1]
    pawns = states["pawns"].reshape(len(states), len(states["hands"][0]), -1)
    pawns = pawns[:, :seats, : config.num_pawns].reshape(len(states), -1)
    pawns = np.column_stack([pawns, states["flixxy"]]) if config.nochmal else pawns
    guards = states["guards"][:, : config.num_guards]
    for standing, listed in ((pawns, states["pawns_on"]), (guards, states["guards_on"])):
        on_places = by_kind(standing, np.ones(standing.shape, bool), places)
        assert np.array_equal(on_places, listed), "the pieces on the places are miscounted"
    found = [tiles]
    for noun, stack in (("disc", config.discs), ("chip", config.chips)):
        left = np.append(np.cumsum(stack[::-1])[::-1], 0)[states[f"{noun}s_taken"]]
        found.append((left + states["standings"][f"{noun}_points"].sum(axis=1))[:, None])
    if kinds := config.num_card_kinds:
        hands = states["hands"][:, :seats]
        cards = in_rows(states["pile"], states["pile_size"], kinds)
        found.append(cards + by_kind(hands, hands >= 0, kinds) + counts(states["discards"], kinds))
    return np.hstack(found)


def hex_effects(states, config):
    kinds, seats = config.num_kinds, states["seats"][:, : config.num_players]
    assert np.array_equal(seats["hand"].sum(axis=2), seats["hand_size"]), "a hand's size is wrong"
    cards = in_rows(states["deck"], states["deck_size"], kinds)
    for rows in (states["discards"], states["paid"], seats["hand"]):
        cards += counts(rows, kinds)
    covers = seats["shadow"]["covers"]
    cards += by_kind(covers, covers > 0, kinds)
    return cards + counts(seats["shadow"]["hexes"][..., None] >> np.arange(kinds) & 1, kinds)


def havic(states, config):
    kinds, found = config.num_kinds, []
    for side in states["sides"].T:
        assert np.array_equal(side["hand"].sum(axis=1), side["hand_size"]), "a hand's size is wrong"
        cards = in_rows(side["pile"], side["pile_size"], kinds)
        cards += in_rows(side["peons"]["kind"], side["num_peons"], kinds)
        found.append(cards + sum(counts(side[at], kinds) for at in ("hand", "in_play", "hospital")))
    return np.hstack(found)


def vudu(states, config):
    def in_deck(deck, hands, discards, kinds):
        assert np.array_equal(hands.sum(axis=2), deck["hand_sizes"]), "a size is wrong"
        cards = in_rows(deck["pile"], deck["pile_size"], kinds)
        return cards + counts(discards, kinds) + counts(hands, kinds)

    def members(sets):
        bits = sets[..., None] >> np.arange(CURSES_A_WORD) & 1
        return bits.reshape(*sets.shape[:-1], -1)

    plain, every = config.num_curses, config.num_curses + config.num_permanents
    curses = in_rows(states["suffered"].transpose(0, 2, 1), states["num_suffered"], every)
    # One card lies on all whom it hits.
    curses = np.where(config.curses["hits_all"][:every], curses > 0, curses)
    being_cast = np.isin(states["phase"], [Phase.VICTIM, Phase.CANCEL])
    curses += by_kind(states["curse"], being_cast, every)
    deck = states["curses"]
    curses[:, :plain] += in_deck(deck, members(deck["hands"]), members(deck["discards"]), plain)
    curses[:, :plain] += counts(members(deck["buried"]), plain)
    curses += in_rows(states["permanents"] + plain, states["permanents_left"], every)
    deck = states["artifacts"]
    artifacts = in_deck(deck, deck["hands"], deck["discards"], config.num_artifact_kinds)
    return np.hstack([curses, artifacts])


def tiny(states, config):
    cards = in_rows(states["pile"], states["pile_size"], config.kinds)
    return cards + counts(states["hands"], config.kinds) + counts(states["discards"], config.kinds)


COUNTERS = {each.__name__: each for each in (verflixxt, hex_effects, havic, vudu, tiny)}

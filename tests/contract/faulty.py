"""The tiny game and No Thanks!, with one fault each."""

from dataclasses import replace

from examples import no_thanks
from tests.tiny import rules, state, text
from tests.tiny.game import GAME as TINY
from vexzoo.envs.authoring import below, compiled, seat_after


class CountsBack(state.State):
    pass


@compiled
def _reset_with_the_top_card_counted_from_the_end(state, config, log):
    state.to_beat = state.pile[state.pile_size - 1]


# Python would read the last place of the empty pile; compiled code reads what lies before it.
NEGATIVE_INDEX = replace(
    TINY, state=CountsBack, reset=_reset_with_the_top_card_counted_from_the_end
)
OPEN_HANDS = replace(
    TINY, text_view=lambda *game_and_seat: text.text_view(*game_and_seat[:3], None)
)
MUTE = replace(TINY, event_text=lambda config, cards, event: "")
CRASHING = replace(TINY, action_name=lambda *_: 1 / 0)
DIFFERS_IN_PYTHON = replace(TINY, action_name=lambda *_: f"a {type(rules.step).__name__}")


def _no_thanks_with(state, **changes):
    return replace(no_thanks.GAME, state=state, players=[3], variants=None, **changes)


class LooksBelowNoCard(no_thanks.State):
    pass


@compiled
def _observe_below_any_card(state, config, seat, out):
    no_thanks.observe(state, config, seat, out)
    out[0] += 0 * state.cards[seat, state.card - 1]  # the card is 0 once the game is over


class PaysBackwards(no_thanks.State):
    pass


@compiled
def _step_and_tip_the_seat_before(state, config, move, index, log):
    if state.pot == 3:
        state.chips[state.player - 1] += 0
    no_thanks.step(state, config, move, index, log)


class SharesChips(no_thanks.State):
    pass


@compiled
def _share_the_others_chips(state, config, seat):
    one, other = seat_after(config, seat, 1), seat_after(config, seat, 2)
    chips = state.chips[one] + state.chips[other]
    state.chips[one] = below(state, chips + 1)
    state.chips[other] = chips - state.chips[one]


@compiled
def _redeal_chips_too(state, config, seat):
    no_thanks.redeal(state, config, seat)
    _share_the_others_chips(state, config, seat)


@compiled
def _observe_no_other_seat(state, config, seat, out):
    no_thanks.observe(state, config, seat, out)
    for index in range(1, config.num_players):
        row = out[no_thanks.TABLE.width + index * no_thanks.SEAT.width :]
        row[no_thanks.SEAT.chips] = row[no_thanks.SEAT.score] = 0


class SharesChipsLater(no_thanks.State):
    pass


@compiled
def _redeal_chips_once_a_card_is_taken(state, config, seat):
    no_thanks.redeal(state, config, seat)
    if state.to_come < 23:
        _share_the_others_chips(state, config, seat)


INDEX_IN_OBSERVE = _no_thanks_with(LooksBelowNoCard, observe=_observe_below_any_card)
INDEX_IN_STEP = _no_thanks_with(PaysBackwards, step=_step_and_tip_the_seat_before)
FORGETS_CHIPS = _no_thanks_with(
    SharesChips, redeal=_redeal_chips_too, observe=_observe_no_other_seat
)
FORGETS_CHIPS_LATER = _no_thanks_with(
    SharesChipsLater, redeal=_redeal_chips_once_a_card_is_taken, observe=_observe_no_other_seat
)

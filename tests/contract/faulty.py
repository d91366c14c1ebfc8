"""The tiny game with one fault each."""

from dataclasses import replace

from tests.tiny import rules, state, text
from tests.tiny.game import GAME as TINY
from vexzoo.envs.authoring import compiled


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

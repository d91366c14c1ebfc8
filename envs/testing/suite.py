"""The list of checks, and running them."""

import functools
from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from vexzoo.envs.common.validation import quoted, require, unknown
from vexzoo.envs.core.spec.game import Game
from vexzoo.envs.registry import find_game
from vexzoo.envs.testing import (
    baselines,
    builds,
    completeness,
    counting,
    inputs,
    memory,
    positions,
    rewards,
    secrecy,
    seeds,
)
from vexzoo.envs.testing.playing import Coverage, Options
from vexzoo.envs.testing.tracing import explained

# Bounds checks come first, as a wild index could crash this process, which has none.
_FIRST = builds.no_index_is_negative_or_too_large
_FOR_EACH_VARIANT: tuple[Callable[[Game, Options], None], ...] = (
    positions.masks_secrets_and_positions_hold,
    secrecy.whole_games_keep_their_secrets_and_their_spaces,
    rewards.the_env_and_the_batch_pay_the_same,
    rewards.stubborn_play_ends_too,
    seeds.options_survive_resets_and_pickling,
    baselines.random_chooses_the_same_on_any_redeal,
    baselines.the_heuristic_chooses_the_same_on_any_redeal,
)
_FOR_THE_GAME: tuple[Callable[[Game], Coverage | None], ...] = (
    secrecy.every_kind_of_decision_keeps_its_secrets,
    secrecy.a_redeal_draws_secrets_and_the_future_afresh,
    counting.a_redeal_keeps_what_its_seat_can_work_out,
    secrecy.a_reshuffle_changes_nothing_that_any_seat_knows,
    secrecy.pictures_keep_their_secrets,
    completeness.observations_hold_exactly_what_their_seats_know,
    memory.recent_events_are_the_end_of_the_seats_history,
    memory.events_declare_the_columns_that_name_seats,
    memory.information_states_are_equal_exactly_where_pasts_look_alike,
    positions.every_action_and_event_has_words,
    positions.arrays_are_fresh_and_described,
    positions.traits_have_the_same_names_at_every_table,
    positions.copies_have_the_same_future_and_compile_nothing,
    rewards.each_kind_of_ending_pays_what_it_should,
    rewards.a_truncated_game_goes_to_some_of_its_seats,
    rewards.quitting_never_pays_better_than_playing_on,
    rewards.skipping_forced_decisions_adds_up_their_rewards,
    rewards.every_kind_of_move_and_event_occurs,
    seeds.a_used_env_beside_another_plays_as_a_fresh_one,
    seeds.unseeded_resets_go_on_from_the_last_seed,
    seeds.a_batch_deals_as_envs_do_on_any_number_of_threads,
    seeds.neighbouring_seeds_of_a_batch_share_no_deal,
    seeds.pettingzoos_own_checks_pass,
    inputs.an_edited_position_is_refused_or_playable_and_observed,
    inputs.an_edited_set_is_refused_or_playable,
    builds.the_rules_are_the_same_as_plain_python,
)


@dataclass(frozen=True)
class Check:
    """One check of the contract suite, for one game and variant. Call it to run it."""

    name: str
    subject: str  # the game, and the options if there are any
    _game: Game
    _run: Callable[[], Coverage | None] = field(repr=False)

    def __str__(self) -> str:
        return f"{self.name}-{self.subject}"

    def __call__(self) -> Coverage:
        """Raise `AssertionError` if the check fails. Otherwise return counts of what was tried."""
        require(__debug__, "the checks are assert statements, so run Python without -O")
        try:
            return self._run() or {}
        except Exception as error:
            cause = explained(self._game, error)
            raise AssertionError(f"{self.subject} fails {self.name}: {cause}") from error


def _subject(game: Game, options: Options) -> str:
    def word(value: object) -> str:
        return "+".join(map(str, value)) if isinstance(value, list | tuple) else str(value)

    return "-".join([game.name, *(f"{name}={word(value)}" for name, value in options.items())])


def checks_for(game: str | Game) -> list[Check]:
    """List the checks of `check_game`, for a test framework to run one by one."""
    found = find_game(game)
    found.require_import_path()

    def check(function: Callable[..., Coverage | None], *variant: Options) -> Check:
        subject = _subject(found, *(variant or [{}]))
        return Check(
            function.__name__, subject, found, functools.partial(function, found, *variant)
        )

    return [
        check(_FIRST),
        *(check(each, options) for options in found.variants for each in _FOR_EACH_VARIANT),
        *map(check, _FOR_THE_GAME),
    ]


def check_game(game: str | Game, *, skip: Collection[str] = ()) -> None:
    """Run the contract suite on a game. The first fault raises an `AssertionError` that names it.

    `skip` names checks to leave out.
    """
    checks = checks_for(game)
    require(
        isinstance(skip, list | tuple | set | frozenset),
        f"skip is a list of names, not {quoted(skip)}",
    )
    names = [check.name for check in checks]
    for name in skip:
        if name not in names:
            raise unknown("check", name, names)
    for check in checks:
        if check.name not in skip:
            check()

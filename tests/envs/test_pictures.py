import itertools
import subprocess
import sys
import types

import numpy as np
import pytest
from PIL import Image, ImageSequence

from tests.envs.scenes import played, redealt, renamed, smallest_and_largest, views
from tests.envs.tables import play, table_at
from tests.tiny.game import GAME as TINY
from vexzoo import envs, training
from vexzoo.cli import main
from vexzoo.envs.core.rendering import fonts
from vexzoo.envs.core.rendering.canvas import HEIGHT, MARK, WIDTH, Canvas
from vexzoo.envs.core.rendering.frames import MOST_FRAMES, paint, write_gif
from vexzoo.envs.core.rendering.rectangles import Rect
from vexzoo.envs.core.rendering.scene import scene_of
from vexzoo.envs.core.spec.actions import decode
from vexzoo.envs.havic.actions import Move as HavicMove
from vexzoo.envs.verflixxt.actions import Move

# The moves that stand for no piece or card, and so are offered in words alone.
WORDS_ALONE = {"PASS", "END_TURN", "ACCEPT", "SHOUT_NO"}


def pixels(scene):
    return paint(scene).sharp.tobytes()


def overlap(one, other):
    across = min(one.right, other.right) - max(one.x, other.x)
    return across > 0.01 and min(one.bottom, other.bottom) - max(one.y, other.y) > 0.01


def holds(outer, inner):
    return outer.joined(inner) == pytest.approx(outer)


def assert_tidy(canvas):
    """Every part lies in the frame, and either inside another or clear of it."""
    boxes = [spot.box for spot in canvas.spots]
    assert all(holds(Rect(0, 0, WIDTH, HEIGHT), box) for box in boxes)
    for under, over in itertools.combinations(boxes, 2):
        assert holds(under, over) or not overlap(under, over)


@pytest.mark.slow
@pytest.mark.parametrize("game", envs.GAMES)
def test_all_fits_early_and_late_with_the_fewest_and_the_most_players(game):
    for options in smallest_and_largest(game):
        env = played(envs.make(game, **options))
        for scene in [*views(env, 4), scene_of(env.state_batch, 0, None)]:
            canvas = paint(scene)
            assert canvas.cut_off == []
            assert_tidy(canvas)


@pytest.mark.parametrize("game", envs.GAMES)
def test_a_seats_picture_survives_a_redeal_and_an_open_one_does_not(game):
    env = played(envs.make(game), "random", steps=150)
    for scene in views(env, 6):
        assert pixels(redealt(scene, 1)) == pixels(scene)
    env = played(env, steps=9)
    twin = env.redeal("player_1", 1)
    assert twin.picture("player_1") == env.picture("player_1", last_move=False)
    assert twin.picture() != env.picture(last_move=False)


@pytest.mark.parametrize(
    ("game", "options"), [*((game, {}) for game in envs.GAMES), ("verflixxt", {"nochmal": True})]
)
def test_every_move_with_a_piece_or_card_can_be_clicked(game, options, monkeypatch):
    monkeypatch.setattr(Canvas, "text", lambda *_, **__: None)  # which takes most of the time
    env, met = envs.make(game, **options), set()
    kinds = list(env.game_spec.blocks)
    for seed, agent in itertools.product(range(3), ["random", "heuristic"]):
        for now in played(env, agent, seed, steps=400).replay().envs():
            legal = np.flatnonzero(now.observe(now.agent_selection)["action_mask"])
            choices = {decode(env.game_spec.config, action) for action in legal}
            choices = {each for each in choices if kinds[each[0]].name not in WORDS_ALONE}
            situations = {(move, int(now.state_batch.states[0].phase)) for move, _ in choices}
            if situations - met:
                met |= situations
                canvas = paint(scene_of(now.state_batch, 0, int(now.state_batch.players[0])))
                drawn = [*(spot.choices for spot in canvas.spots), *canvas.combinations.values()]
                assert choices <= set(itertools.chain(*drawn))
    assert len(met) >= 5


def test_the_last_move_is_the_latest_run_of_one_seat_and_its_piece_is_marked():
    position = {
        "course": ["+3", "-1", "+4", "-2", "+5"],
        "seats": [{"pawns": [0, 0, 0], "hand": ["orange 2", "orange 3"]}, {"pawns": [0, 0, 0]}],
        "happy_hat": {"seat": 1, "pawn": 0},
        "cursed_cap": {"seat": 1, "pawn": 1},
    }
    env = table_at("verflixxt", position, num_players=2)
    cards = np.flatnonzero(env.observe("player_0")["action_mask"])
    env.step(next(card for card in cards if env.action_name(card) == "play the orange 2"))
    play(env, Move.PAWN, 0)
    scene = scene_of(env.state_batch, 0, 1)
    told = [env.event_text(event) for event in scene.last_move]
    assert (len(told), told[0]) == (3, "player_0 plays the orange 2")
    assert told[2] == "player_0 draws a card"
    canvas = paint(scene)
    frames = {
        spot.tip.split()[1]: canvas.image().getpixel((spot.box.x - 1, spot.box.at(0, 0.5)[1]))
        for spot in canvas.spots
        if spot.tip.startswith("Pawn")
    }
    purple = Image.new("RGB", (1, 1), MARK).getpixel((0, 0))
    assert [pawn for pawn, colour in frames.items() if colour == purple] == ["0a"]
    env.step(np.flatnonzero(env.observe("player_1")["action_mask"])[0])
    assert {event[1] for event in scene_of(env.state_batch, 0, 1).last_move} == {1}


def test_the_fullest_havic_board_keeps_every_peon_whole_and_clickable():
    game_spec = envs.make("havic").game_spec
    peons = {card.name for card in game_spec.cards.peons}
    deck = max(
        game_spec.cards.decks, key=lambda deck: sum(deck.cards.get(name, 0) for name in peons)
    )
    row = [{"card": name} for name, n in deck.cards.items() if name in peons for _ in range(n)]
    side = {"deck": deck.name, "hand": [], "peons": row}
    env = table_at("havic", {"phase": "main", "seats": [side, side]})
    canvas = paint(scene_of(env.state_batch, 0, 0))
    assert canvas.cut_off == []
    assert_tidy(canvas)
    attackers = [spot for spot in canvas.spots if HavicMove.ATTACK in dict(spot.choices)]
    assert len(attackers) == len(row) == game_spec.config.num_slots


@pytest.mark.filterwarnings("ignore:no font has")
@pytest.mark.parametrize("game", ["hex_effects", "havic", "vudu"])
def test_long_and_foreign_names_are_whole_in_the_tips(game):
    name = "{} Überlänge Проклятие 呪いのカード <b>" + "W" * 40
    env = played(envs.GameEnv(renamed(game, name)), steps=40)
    canvas = paint(scene_of(env.state_batch, 0, None))
    assert_tidy(canvas)
    assert any(name.format("") in spot.tip for spot in canvas.spots)


@pytest.mark.filterwarnings("ignore:no font has")
@pytest.mark.parametrize("text", ["W" * 80, "many short words " * 9, "Ж" * 80, "呪" * 80])
def test_text_stays_in_its_box(text):
    canvas, box = Canvas(), Rect(100, 100, 90, 30)
    canvas.text(box, text, 20, bold=True)
    inked = np.argwhere(np.any(np.array(canvas.image()) != Canvas().image().getpixel((0, 0)), -1))
    assert (inked.min(0) >= (100, 100)).all() and (inked.max(0) < (130, 190)).all()
    assert canvas.cut_off == [text]


@pytest.fixture
def only_stix(monkeypatch):
    """STIX comes with Matplotlib, and has one Japanese letter, の, which DejaVu Sans lacks."""
    monkeypatch.setattr(fonts, "_FALLBACK_FAMILIES", ["STIXGeneral"])
    caches = fonts._fallbacks, fonts._glyph_for, fonts._advance, fonts.line_width
    caches += (fonts._warn_of_missing_letters,)
    for cache in caches:
        cache.cache_clear()
    yield
    for cache in caches:
        cache.cache_clear()


def test_letters_that_no_font_has_are_boxes_and_one_warning_says_what_to_do(only_stix):
    with pytest.warns(UserWarning, match=r"fonts-noto-cjk.*fontlist-\*\.json") as warned:
        assert [fonts.settable(name) for name in ("#1 呪いのカード", "猫")] == ["#1 □□の□□□", "□"]
    assert len(warned) == 1


def test_each_letter_is_drawn_one_way_whatever_stands_beside_it(only_stix):
    def ink(text):
        mask = Image.new("L", (300, 60))
        fonts.write_line(mask, fonts.Font(20, bold=False), fonts.settable(text), 10, 30)
        return mask

    assert fonts.settable("Vudù Ведьма μάγος") == "Vudù Ведьма μάγος"
    font, alone = fonts.Font(20, bold=False), ink("の")
    start = 10 + round(
        (fonts.line_width(font, "#1 の") - fonts.line_width(font, "の")) * fonts.SCALE
    )
    numbered = ink("#1 の").crop((start - 10, 0, start + 290, 60))
    numbered.paste(0, (0, 0, 9, 60))
    assert alone.getbbox() == pytest.approx(numbered.getbbox(), abs=1)
    assert ink("#1").getbbox()[1::2] == pytest.approx(
        ink("#1 の").crop((0, 0, start, 60)).getbbox()[1::2], abs=1
    )


@pytest.mark.parametrize("game", [*envs.GAMES, TINY])
def test_rgb_array_is_the_view_of_the_seat_to_act(game):
    env = played(envs.make(game, render_mode="rgb_array"), "random", steps=3)
    frame = env.render()
    assert (frame.shape, frame.dtype) == ((800, 1280, 3), np.uint8)
    assert np.array_equal(frame, env.picture(env.agent_selection))
    assert len(np.unique(frame[50:750:3, ::3, 0])) > 10


def test_record_video_films_a_one_seat_env(tmp_path):
    from gymnasium.wrappers import RecordVideo

    env = training.make_gym("verflixxt", seat=1, render_mode="rgb_array", max_steps=12)
    env = RecordVideo(env, str(tmp_path / "videos"), disable_logger=True)
    env.reset(seed=0)
    while not env.step(np.flatnonzero(env.unwrapped.action_masks())[0])[3]:
        pass
    assert np.array_equal(
        env.render(), paint(scene_of(env.unwrapped.games.state_batch, 0, 1)).image()
    )
    env.close()
    (video,) = (tmp_path / "videos").glob("*.mp4")
    assert video.stat().st_size > 10_000


def test_human_mode_draws_in_a_window_until_closed(monkeypatch):
    import pygame

    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    env = envs.make("verflixxt", render_mode="human")
    env.metadata["render_fps"] = 1000
    env.reset(seed=0)
    shown = pygame.image.tobytes(pygame.display.get_surface(), "RGB")
    assert shown == env.picture(env.agent_selection).tobytes()
    env.close()
    assert not pygame.display.get_init()


def test_human_mode_prints_where_there_is_no_display(monkeypatch, capsys):
    import pygame

    monkeypatch.delenv("SDL_VIDEODRIVER", raising=False)
    monkeypatch.setattr(pygame.display, "init", lambda: None)
    monkeypatch.setattr(pygame.display, "get_driver", lambda: "offscreen")
    env = envs.make("verflixxt", render_mode="human")
    env.reset(seed=0)
    assert env.text(env.agent_selection) in capsys.readouterr().out


def test_a_notebook_shows_the_env_and_human_mode_in_its_cell(monkeypatch):
    shown = []
    notebook = types.SimpleNamespace(
        get_ipython=lambda: types.SimpleNamespace(kernel=None),
        display=types.SimpleNamespace(display=lambda image, clear: shown.append(image)),
    )
    monkeypatch.setitem(sys.modules, "IPython", notebook)
    env = envs.make("verflixxt", render_mode="human")
    assert env._repr_png_() is None
    env.reset(seed=0)
    assert shown == [env.picture(env.agent_selection)]
    assert env._repr_png_().startswith(b"\x89PNG")


def test_without_the_extras_text_works_and_pictures_say_what_to_install():
    script = """
import sys
sys.modules.update(dict.fromkeys(["PIL", "matplotlib", "pygame", "flask"]))
import vexzoo.commands.play
from vexzoo import envs, web
env = envs.make("verflixxt", render_mode="ansi")
env.reset(seed=0)
assert "player_0" in env.render() and env._repr_png_() is None
for work in (env.picture, lambda: web.serve(web.Viewing(env.replay()), 0, False)):
    try:
        work()
    except envs.MissingExtraError as error:
        print(error)
"""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert '".[pictures]"' in done.stdout and '".[web]"' in done.stdout


def test_a_gif_has_a_frame_for_each_step_from_the_seats_view(tmp_path):
    env = played(envs.make("verflixxt"), steps=9)
    replay, gif = str(tmp_path / "game.json"), tmp_path / "game.gif"
    env.save_replay(replay)
    assert main(["replay", replay, "--gif", str(gif), "--seat=2", "--start=4", "--step=7"]) == 0
    frames = [
        np.array(each.convert("RGB"), int) for each in ImageSequence.Iterator(Image.open(gif))
    ]
    assert len(frames) == 4

    def distance(seat, step):
        return np.abs(
            frames[-1] - np.array(paint(scene_of(env.state_batch, 0, seat, step)).image())
        ).mean()

    assert distance(2, 7) < min(distance(2, 6), distance(None, 7), 3)

    earlier, again = gif.read_bytes(), ["replay", replay, "--gif", str(gif), "--step=0"]
    assert (main(again), gif.read_bytes()) == (2, earlier)
    assert main([*again, "--overwrite"]) == 0 and gif.read_bytes() != earlier


@pytest.mark.parametrize(
    ("flags", "problem"),
    [
        (["--start=10"], "--start is from 0 to 9"),
        (["--fps=0"], "0.1 to 50"),
        (["--web"], "only one"),
        (["--judge=random"], "goes with --web"),
        (["--gif="], "the file to write"),
        (["--gif=."], "it is a folder"),
    ],
)
def test_a_bad_gif_is_refused_and_nothing_is_written(tmp_path, capsys, flags, problem):
    played(envs.make("verflixxt"), steps=9).save_replay(replay := tmp_path / "game.json")
    assert main(["replay", str(replay), "--gif", str(tmp_path / "game.gif"), *flags]) == 2
    assert problem in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [replay]


def test_a_gif_too_long_for_memory_is_refused(tmp_path):
    state_batch = played(envs.make("verflixxt"), steps=0).state_batch
    with pytest.raises(envs.InputError, match="pick a part"):
        write_gif(tmp_path / "game.gif", state_batch, None, range(MOST_FRAMES + 1), 2)

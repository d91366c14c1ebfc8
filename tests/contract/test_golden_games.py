from tests.contract.golden_games import FOLDER, editions, transcript
from tests.contract.suite import every_game


@every_game
def test_golden_games(game):
    for name, options in editions(game).items():
        assert transcript(game, options) == (FOLDER / name).read_text(encoding="utf-8")

"""Each page of the docs runs from top to bottom in an empty folder, as its reader would run it."""

import io
import re
import shutil
import sys
from contextlib import contextmanager, suppress
from itertools import pairwise
from pathlib import Path

import pytest

from tests.pages import PAGES, ROOT, Step, shrunk, steps_of, text_of, words_of
from vexzoo import agents, cli, envs
from vexzoo.envs import registry
from vexzoo.web import Sitting

# Libraries that the dev extra does not bring. `make test-libraries` runs our examples for some.
OPTIONAL = {"agilerl", "minari", "textarena", "tianshou", "torchrl", "transformers"}
MY_MODULE = "from tests.agents.players import Lowest\n\nclass MyAgent(Lowest): ...\n"


class Reader:
    """Follows one page in the working folder."""

    def __init__(self, capsys):
        self.capsys, self.names, self.missing = capsys, {}, set()

    def follow(self, text):
        for step in steps_of(text):
            try:
                getattr(self, step.kind)(step.text)
            except BaseException as error:
                error.add_note(f"in the page's {step.kind}: {step.text}")
                raise

    def file(self, text):
        Path(text.split()[1]).write_text(text, encoding="utf-8")

    def python(self, text):
        try:
            exec(compile(text, "the snippet", "exec"), self.names)
        except ImportError as error:
            library = (getattr(error.__cause__, "name", None) or error.name or "").split(".")[0]
            if library not in OPTIONAL:
                raise
            self.missing.add(library)

    def command(self, text, runs=r"runs/(ppo|dqn)"):
        words, target = words_of(text)
        with self._lent(words, runs):
            status, printed = self._call(words)
        assert status == 0, printed.err
        assert printed.out
        if target:
            Path(target).write_text(printed.out, encoding="utf-8")

    def mention(self, text):
        """A sentence may speak of any run, and may name a command and flags without arguments."""
        words, _ = words_of(text)
        if len(words) > 1 and not words[1].startswith("-") and not self._lacks_arguments(words):
            self.command(text, runs=r"runs/[\w-]+")
            return
        status, printed = self._call([words[0], "--help"])
        assert status == 0, printed.err
        flags = {word for word in words if word.startswith("--")}
        assert flags <= set(re.findall(r"--[\w-]+", printed.out))

    def _lacks_arguments(self, words):
        with suppress(SystemExit):
            cli.parser_for(words).parse_args(words)
        return re.search("are required|: expected", self.capsys.readouterr().err)

    def _call(self, words):
        self.capsys.readouterr()
        try:
            status = cli.main(shrunk(words))
        except SystemExit as stop:  # from the parser
            status = stop.code
        return status, self.capsys.readouterr()

    @contextmanager
    def _lent(self, words, runs):
        """The replay and the runs that a page takes its reader to have, for one command."""
        read = [word for before, word in pairwise(words) if before != "--out"]
        lent = {word.partition(",")[0] for word in read}
        lent = {name for name in lent if re.fullmatch(rf"game\.json|{runs}", name)}
        lent = {name for name in lent if not Path(name).exists()}
        game = next((word for word in words if word in envs.GAMES or ":GAME" in word), "verflixxt")
        for name in lent:
            if name == "game.json":
                save_a_game(game, name)
            else:
                self.command(
                    f"train {game} --algo {'dqn' if 'dqn' in name else 'ppo'} --out {name}"
                )
        yield
        for name in lent:
            Path(name).unlink() if Path(name).is_file() else shutil.rmtree(name)


def save_a_game(game, path):
    env = envs.make(game)
    env.reset(seed=0)
    agent = agents.load("random", env, seed=0)
    while not env.terminations[env.agent_selection]:
        env.step(agent.act(env))
    env.save_replay(path)


def visit(viewing, *_):
    """In place of the server, which would run until Ctrl+C."""
    if isinstance(viewing, Sitting):
        viewing.move(viewing.legal[0])
        viewing.close()
    print("The table is closed.")


@pytest.fixture
def reader(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("vexzoo.web.server.serve", visit)
    monkeypatch.setattr(sys, "stdin", io.StringIO())  # a game in the terminal ends at once
    (tmp_path / "my_module.py").write_text(MY_MODULE)
    for name in "examples", "benchmarks/studies/pretrained":  # what pages name in a clone
        shutil.copytree(ROOT / name, tmp_path / name)
    for folder in (tmp_path, ROOT / "examples", ROOT / "examples" / "leduc"):
        monkeypatch.syspath_prepend(folder)
    monkeypatch.setitem(registry._entries, "leduc", registry._Entry("leduc", 0, "leduc.game:GAME"))
    yield Reader(capsys)
    for module in tmp_path.glob("*.py"):
        sys.modules.pop(module.stem, None)


def case_of(page):
    """A page with several long jobs is slow, but those that a newcomer starts with always run."""
    long_job = re.compile(r"(train|selfplay|exploit|speed|compare) \S")
    jobs = [step for step in steps_of(text_of(page)) if long_job.match(step.text)]
    is_slow = len(jobs) > 1 and page.name not in ("README.md", "tutorial.md")
    return pytest.param(page, id=page.name, marks=[pytest.mark.slow] if is_slow else [])


@pytest.mark.parametrize("page", [case_of(page) for page in PAGES])
def test_the_page_runs(page, reader):
    reader.follow(text_of(page))
    if reader.missing:
        pytest.skip(f"the other snippets ran, but some need {', '.join(sorted(reader.missing))}")


def test_every_command_has_an_example():
    steps = [step for page in PAGES for step in steps_of(text_of(page))]
    assert {step.text.split()[0] for step in steps if step.kind == "command"} >= set(cli.COMMANDS)


def test_commands_are_found_in_every_form():
    page = """Type `vexzoo games\nhavic`, in `vexzoo.envs`.
```console
$ vexzoo arena vudu \\
  random
vexzoo benchmark 2
```
1. A list:
   ```sh
   pip install vexzoo numpy
   srun sh -c "torchrun -m vexzoo train vudu"
   ```
"""
    assert list(steps_of(page)) == [
        Step("command", "arena vudu    random"),
        Step("command", "train vudu"),
        Step("mention", "games\nhavic"),
    ]


@pytest.mark.parametrize(
    "page",
    [
        "```sh\nvexzoo games --colour\n```",
        "```sh\nvexzoo arena havic runs/mine random\n```",
        "`vexzoo arena GAME nobody random`",
        "`vexzoo arena --colour`",
        "`vexzoo tournament`",
    ],
)
def test_a_wrong_command_would_be_found(page, reader):
    with pytest.raises(AssertionError):
        reader.follow(page)

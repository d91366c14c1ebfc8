"""Finding the code and the commands in the docs, and shrinking the commands to a tiny size."""

import re
import shlex
from pathlib import Path
from typing import NamedTuple

from vexzoo import cli

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]

# Each of these goes at the end of every command that has such a flag, where it wins.
TINY = [
    "--steps 128",
    "--num-envs 16",
    "--checkpoints 2",
    "--eval-games 2",
    "--final-games 2",
    "--rating-games 2",
    "--games 2",
    "--deals 1",
    "--simulations 2",
    "--search-games 2",
    "--rounds 1",
    "--workers 1",
    "--device cpu",
]
# These have an effect only in a command that matches the pattern.
TINY_WHERE = {
    r"--imitate (?!none)|^exploit (?!.*(\.toml|--imitate none))": "--imitate-steps 64",
    r"--config \S*pretrained/": "--imitate-steps 64",
    r"--algo dqn": "--learning-starts 32",
    r"^(train|selfplay|exploit) (?!.*--algo dqn)": "--n-steps 4",
    r"--seeds \d": "--seeds 2",
    r"--reduce-variance": "--playouts 2",
    r"--gif (?!.*--st)": "--step 2",
    r"^play .*--step ": "--step 1",
    r"^bench (?!.*--opponents)": "--opponents heuristic",
    r"^speed (?!.*--only)": "--only aec",
}
# What a reader would fill in, or a Slurm script would set.
PLACEHOLDERS = {
    "COMMAND": "train",
    "GAME": "verflixxt",
    "AGENT": "heuristic",
    "FILE": "game.json",
    "DIR": "folder",
    "FOLDER": "folder",
    "OUT": "out.gif",
    "N": "2",
    "$SLURM_ARRAY_TASK_ID": "0",
    "$out": "runs/vudu/seed_0",
    "$resume": "",
}

_BLOCK = re.compile(r"^( *)```(\w*)[^\n]*\n(.*?)^\1```", re.DOTALL | re.MULTILINE)
_COMMAND = re.compile(r"(?:^|^\$ |\bexec |-m |bin/|&& |\| )vexzoo +(\S.*)")


class Step(NamedTuple):
    """Something that a page has its reader do."""

    kind: str  # "file", "python", "command", or "mention" for a command within a sentence
    text: str  # of a command, what follows `vexzoo`


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def steps_of(text):
    """The blocks in their order, and then the commands that the sentences mention."""
    for indent, language, block in _BLOCK.findall(text):
        block = re.sub(f"(?m)^{indent}", "", block)
        if re.match(r"# \w+\.(py|toml)\n", block):
            yield Step("file", block)
        if language == "python":
            yield Step("python", block)
        elif language in ("sh", "bash", "shell", "console"):
            for line in block.replace("\\\n", " ").splitlines():
                is_typed = language != "console" or line.startswith("$ ")
                if is_typed and (found := _COMMAND.search(line)):
                    command = found[1]  # it may be the end of a quoted one: sh -c "..."
                    yield Step(
                        "command", command.rstrip('"') if command.count('"') % 2 else command
                    )
    for mention in dict.fromkeys(re.findall(r"`vexzoo\s+([^`]+)`", _BLOCK.sub("", text))):
        yield Step("mention", mention)


def words_of(command):
    """The command's words, and the file that `>` sends its output to."""
    words = [PLACEHOLDERS.get(word, word) for word in shlex.split(command, comments=True)]
    words = [word for word in words if word]
    return (words[:-2], words[-1]) if words[-2:-1] == [">"] else (words, None)


def shrunk(words):
    parser = cli.parser_for(words)
    line = re.sub(r"\bsearch:\d+", "search:2", shlex.join(words))
    line = re.sub(r" --ray( [^-]\S*)?", "", line)  # a page's cluster is not ours to call
    sizes = [*TINY, *(size for pattern, size in TINY_WHERE.items() if re.search(pattern, line))]
    words = shlex.split(line)
    for size in map(str.split, sizes):
        if size[0] not in parser.parse_known_args([*words, *size])[1]:
            words += size
    return words

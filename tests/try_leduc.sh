#!/bin/sh
# Installs examples/leduc beside a vexzoo wheel, and uses it as its author would.
#   tests/try_leduc.sh VENV DEV_PYTHON
# VENV has the wheel. It is changed: once all that needs no extra is done, it borrows torch and
# pytest from DEV_PYTHON's environment, which spares installing them.
set -eu
clone=$(cd "$(dirname "$0")/.." && pwd)
bin=$(cd "$1/bin" && pwd)
packages='import sysconfig; print(sysconfig.get_path("purelib"))'
borrowed=$("$2" -c "$packages")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

cp -R "$clone/examples/leduc" source # a build leaves files in its folder
"$bin/python" -m pip install --quiet --disable-pip-version-check --no-deps ./source
mv source/tests source/exact.py source/leduc.toml .
rm -r source

# The page's examples include `check_game`.
"$bin/python" -m doctest "$clone/docs/adding-a-game.md"

"$bin/vexzoo" arena leduc heuristic random search:16 --games 200 --workers 2 --out arena
# The first move on offer is a check or a fold, so four of them end any game.
printf '1\n1\n1\n1\n' | "$bin/vexzoo" play leduc --terminal --seed 0 --out game.json >played.txt
grep 'Game over' played.txt
"$bin/vexzoo" replay game.json >told.txt
grep 'Game over' told.txt

echo "$borrowed" >"$("$bin/python" -c "$packages")/borrowed.pth"
"$bin/python" -m pytest -q -p no:cacheprovider -k "not the_contract" tests
"$bin/vexzoo" train leduc -o reward=score --steps 20000 --out trained
"$bin/vexzoo" selfplay leduc.game:GAME --config leduc.toml --steps 20000 --out league
"$bin/python" exact.py league
"$bin/vexzoo" arena leduc trained league random --games 200 --workers 1

"$bin/python" - <<'PYTHON'
import sys

import gymnasium
import pettingzoo

from vexzoo import envs, training

assert envs.__file__.startswith(sys.prefix), "this is not the wheel's vexzoo"
assert "leduc" not in sys.modules, "an installed game is imported before it is needed"
pettingzoo.make("aec", "vexzoo/leduc-v0").reset(seed=0)
gymnasium.make("vexzoo/leduc-v0").reset(seed=0)
assert "two jacks" in envs.rules_text("leduc")
PYTHON
echo "Leduc poker works from its own package."

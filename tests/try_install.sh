#!/bin/sh
# Installs vexzoo into a clean environment and uses it as a researcher would, from a folder that has
# its own `envs/` and `agents.py`.
#   tests/try_install.sh wheel|git [train]
set -eu
clone=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
"${PYTHON:-python3}" -m venv venv
install="venv/bin/pip install --quiet --disable-pip-version-check -c $clone/constraints.txt"

if [ "$1" = wheel ]; then
    # From a copy: setuptools would pack stale files from an earlier build in the clone.
    mkdir source
    git -C "$clone" ls-files -z --cached --others --exclude-standard |
        tar -C "$clone" --null --ignore-failed-read -T - -cf - | tar -C source -xf -
    venv/bin/pip wheel --quiet --disable-pip-version-check --no-deps ./source
    rm -r source
    origin="file://$(echo "$work"/vexzoo-*.whl)"
else
    origin="git+file://localhost$clone"  # older pips want a host
fi
$install "vexzoo @ $origin"

mkdir envs
echo 'raise ImportError("this is the user'"'"'s own envs")' >envs/__init__.py
cat >agents.py <<'PYTHON'
class First:
    def act(self, view):
        return view.action_mask.argmax(axis=1)
PYTHON

venv/bin/python - <<'PYTHON'
import importlib.resources
import importlib.util

from vexzoo import agents, envs, training

assert importlib.util.find_spec("torch") is None
for game in envs.GAMES:
    env = envs.make(game)
    env.reset(seed=0)
    env.step(agents.load("pretrained", env).act(env))
    assert envs.describe_game(game)["title"] in envs.rules_text(game)
assert importlib.resources.files("vexzoo").joinpath("web/static/index.html").is_file()
training.make_gym("havic").reset(seed=0)
PYTHON
venv/bin/vexzoo arena havic pretrained agents:First --games 40
if venv/bin/vexzoo train havic 2>error.txt; then exit 1; fi
grep -F 'pip install ".[train]"' error.txt

if [ "${2:-}" = train ]; then
    $install "vexzoo[train] @ $origin"
    venv/bin/vexzoo train havic --steps 20000 --out run
    venv/bin/vexzoo arena havic run random --games 40
fi
if [ "$1" = wheel ]; then  # last, as it changes the environment
    "$clone/tests/try_leduc.sh" venv "$clone/.venv/bin/python"
fi
echo "The $1 installation works."

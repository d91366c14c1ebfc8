"""Time the standard benchmark for the shipped policy, game by game, on two idle cores.

python -m benchmarks.studies.bench_time [AGENT]
"""

import sys
import time

from vexzoo import benchmarks, envs


def main(agent: str = "pretrained") -> None:
    for game in envs.GAMES:
        benchmarks.bench(agent, game, deals=1, workers=1)  # compiles, off the clock
        start = time.monotonic()
        results = benchmarks.bench(agent, game, workers=2)
        print(f"{game}: {time.monotonic() - start:.0f} s", flush=True)
        for row in results["matches"]:
            won = benchmarks.WinShare(*(row[k] for k in ("share", "low", "high", "fair", "games")))
            opponents = ", ".join(dict.fromkeys(row["opponent_labels"]))
            print(f"  {row['setting']}: {row['label']} against {opponents}: {won.percent()}")
        print(*(f"  left out: {each['setting']}\n" for each in results["benchmark"]["left_out"]))


if __name__ == "__main__":
    main(*sys.argv[1:])

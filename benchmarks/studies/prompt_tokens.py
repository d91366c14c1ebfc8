"""Print the table of tokens in docs/language-models.md (after pip install tokenizers).

python -m benchmarks.studies.prompt_tokens
"""

from collections import Counter

from tokenizers import Tokenizer

from vexzoo import agents, envs, training

MODEL, GAMES = "HuggingFaceTB/SmolLM2-135M-Instruct", 20


def main() -> None:
    tokenizer = Tokenizer.from_pretrained(MODEL)
    print("| game | rules | decisions | later prompt | all prompts | last context |")
    print("| --- | --- | --- | --- | --- | --- |")
    for game in envs.GAMES:
        env, table = training.make_text(game, "heuristic"), envs.make(game)
        player, total = agents.load("heuristic", table), Counter[str]()
        for seed in range(GAMES):
            env.reset(seed=seed)
            done = False
            while not done:
                _, prompt = env.get_observation()
                tokens = {each.kind.name: len(tokenizer.encode(each.text)) for each in prompt}
                total.update(tokens, decisions=1, all=len(tokenizer.encode(str(prompt))))
                table = env.replay().env_at()
                mask = table.last()[0]["action_mask"]
                done, _ = env.step(str(mask[: player.act(table) + 1].sum()))
            total.update(last_board=tokens["GAME_BOARD"])
        later = (total["all"] - total["PROMPT"]) / total["decisions"]
        context = total["PROMPT"] + total["GAME_MESSAGE"] + total["last_board"]
        print(
            f"| `{game}` | {total['PROMPT'] / GAMES:,.0f} | {total['decisions'] / GAMES:.0f} "
            f"| {later:,.0f} | {round(total['all'] / GAMES, -2):,.0f} "
            f"| {round(context / GAMES, -2):,.0f} |"
        )


if __name__ == "__main__":
    main()

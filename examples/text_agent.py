"""A language model plays against random players.

python examples/text_agent.py [GAME] [GAMES] [MODEL]     (after pip install torch transformers)
"""

import sys

from vexzoo import agents, benchmarks, envs

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def main(game: str = "hex_effects", games: int | str = 4, model: str = MODEL) -> None:
    from transformers import pipeline

    generate = pipeline("text-generation", model, dtype="float32")

    def answer(prompts: list[str]) -> list[str]:
        chats = [[{"role": "user", "content": prompt}] for prompt in prompts]
        replies = generate(chats, max_new_tokens=16, do_sample=False)
        return [reply[0]["generated_text"][-1]["content"] for reply in replies]

    reader = agents.TextAgent(answer, batched=True)
    result = benchmarks.versus(envs.make(game), reader, "random", games=int(games))
    print(f"It won {result.share:.0%} of {result.games} games, and forfeited {reader.forfeits}.")
    print(f"{reader.bad_answers} of {reader.answers} answers were bad.")


if __name__ == "__main__":
    main(*sys.argv[1:4])

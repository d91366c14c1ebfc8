"""An algorithm of your own: PPO that also keeps its logits small.

vexzoo selfplay vudu --algo own_algorithm:SmallLogits --sb3 penalty=0.001 --seeds 3
"""

from typing import Any

import torch

from vexzoo import training


class SmallLogits(training.SeatPPO):
    def __init__(self, *arguments: Any, penalty: float = 0.01, **keywords: Any) -> None:
        self.penalty = penalty
        super().__init__(*arguments, **keywords)

    def loss(self, batch: Any) -> tuple[torch.Tensor, float]:
        loss, kl = super().loss(batch)
        logits, _ = self.network.score(batch)  # [decision, legal action], padded with -1e8
        size = logits.logsumexp(dim=1).square().mean()
        self.logger.record("train/logit_size", size.item())
        return loss + self.penalty * size, kl


if __name__ == "__main__":
    model = SmallLogits("RowsPolicy", training.make_vec("vudu", reward="shaped"), verbose=1)
    training.save_policy(model.learn(200_000), "small_logits.safetensors")

"""Agents: the baselines, search, trained policies and your own."""

from vexzoo.agents.agent import Agent
from vexzoo.agents.custom import AgentError, Player, View
from vexzoo.agents.loading import load

__all__ = ["Agent", "AgentError", "Player", "View", "load"]

"""Agents: the baselines, search, trained policies and your own."""

from vexzoo.agents.agent import Agent
from vexzoo.agents.custom import AgentError, Player
from vexzoo.agents.evaluation import Evaluation
from vexzoo.agents.loading import load
from vexzoo.agents.text import TextAgent
from vexzoo.agents.view import View

__all__ = ["Agent", "AgentError", "Evaluation", "Player", "TextAgent", "View", "load"]

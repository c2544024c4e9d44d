"""Load-tests a game server with bots whose decisions come from Clockwork."""

from ._bot import Action, Bot, action
from ._command import main
from ._runner import Plan, Stage, run
from ._thresholds import Threshold

__all__ = ["Action", "Bot", "Plan", "Stage", "Threshold", "action", "main", "run"]

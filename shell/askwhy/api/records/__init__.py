"""Saving a session or a consultation, and going on from there."""

from askwhy.api.records.resuming import Resumed, resume
from askwhy.api.records.saving import save

__all__ = ["Resumed", "resume", "save"]

"""Choosing what to label next, and what to suggest for it."""

from unbinder_training.sampling.drawing import draw, pages_to_review
from unbinder_training.sampling.suggesting import LineSuggestion, Suggestion, line_suggestions, suggestions

__all__ = ["LineSuggestion", "Suggestion", "draw", "line_suggestions", "pages_to_review", "suggestions"]

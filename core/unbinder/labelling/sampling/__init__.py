"""Choosing what to label next, and what to suggest for it."""

from unbinder.labelling.sampling.drawing import draw, pages_to_review
from unbinder.labelling.sampling.suggesting import LineSuggestion, PageSuggestion, line_suggestions, suggestions

__all__ = ["LineSuggestion", "PageSuggestion", "draw", "line_suggestions", "pages_to_review", "suggestions"]

"""Whether a grid of words is a table. A model weighs the signs of a table against those of its look-alikes."""

from dataclasses import dataclass, field, replace
from functools import lru_cache

from unbinder.layout.tables.candidate import Candidate
from unbinder.layout.tables.chart_features import chart_features
from unbinder.layout.tables.features import form_features, list_features, shape_features
from unbinder.layout.tables.prose_features import prose_features
from unbinder.logistic import Features, shipped_models
from unbinder.records.layout import Declined, Table

STEPS = (0.1, 0.3, 0.5, 0.7)
STEP = 0.2
"""Each measure comes to the model as ramps that start at `STEPS`, so that it learns where along one the line falls."""


@dataclass(slots=True)
class TableClassifier:
    """Accepts the candidates that are tables, and lists those that it declines."""

    declined: list[Declined] = field(default_factory=list)

    def accept(self, candidate: Candidate) -> Table | None:
        """The table with its probability, or None, in which case it is added to `declined`."""
        if not candidate.is_grid:
            return None
        model, features = shipped_models("unbinder.layout.tables")["table"], self.features(candidate)
        table, probability = candidate.table, round(model.probability(features), 3)
        if probability >= 0.5:
            return replace(table, probability=probability)
        first_row = " ".join(cell.text for cell in candidate.filled if cell.row == candidate.filled[0].row)
        reason = model.strongest_against(features)
        self.declined.append(Declined("table", first_row, table.box.rounded(), probability, reason))
        return None

    def features(self, candidate: Candidate) -> Features:
        """The candidate's measures, in the form that the model takes."""
        measures = {
            **shape_features(candidate),
            **form_features(candidate),
            **list_features(candidate),
            **prose_features(candidate),
            **chart_features(candidate),
        }
        return {key: ramp for name, value in measures.items() for key, ramp in _ramps(name, value)}


@lru_cache(maxsize=256)
def _ramps(name: str, value: float) -> tuple[tuple[str, float], ...]:
    """A measure as the model's features. Most measures are 0 or 1, and so come from the cache."""
    return tuple((f"{name}>{start}", min(1.0, max(0.0, (value - start) / STEP))) for start in STEPS)

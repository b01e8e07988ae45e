"""The scores on each model's card."""

from unbinder.predict.codes.manifest import KIND, model_codes
from unbinder.queries.coders import code_names
from unbinder.report.inputs import ReportInputs

MODELS = {
    "pages": "Page types and document starts",
    "regions": "Regions",
    "values": "Taught columns",
    "codes": "Narrative codes",
}


def context(inputs: ReportInputs) -> dict[str, object]:
    models = inputs.ws.models
    cards = {
        title: (folder.name, card)
        for kind, title in MODELS.items()
        if (folder := models.latest(kind)) and (card := models.card(kind))
    }
    unlearned = sorted(code_names(inputs.ws) - {*model_codes(models.latest(KIND)).learned})
    return {"cards": cards, "unscored": {MODELS[KIND]: unlearned}}

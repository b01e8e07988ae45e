"""The scores on each model's card."""

from unbinder.pipeline.coders import code_names
from unbinder.predict.codes.manifest import KIND, model_codes
from unbinder.report.collection import Collection

MODELS = {
    "pages": "Page types and document starts",
    "regions": "Regions",
    "values": "Taught columns",
    "codes": "Narrative codes",
}


def values(collection: Collection) -> dict[str, object]:
    models = collection.ws.models
    cards = {
        title: (folder.name, card)
        for kind, title in MODELS.items()
        if (folder := models.latest(kind)) and (card := models.card(kind))
    }
    unlearned = sorted(code_names(collection.ws) - {*model_codes(models.latest(KIND)).learned})
    return {"cards": cards, "unscored": {MODELS[KIND]: unlearned}}

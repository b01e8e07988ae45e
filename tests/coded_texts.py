"""Made-up complaints, and workspaces whose documents tell them."""

from random import Random

from drawing import typed

from unbinder.records.labels import PageLabel
from unbinder_serving import api
from unbinder_serving.runtime import open_runtime
from unbinder_training.codes import trainer
from unbinder_training.codes.examples import workspace_examples
from unbinder_training.codes.recipe import CodeRecipe

DEEDS = {
    "Force": ("punched and kicked the driver", "kicked the tenant to the ground", "punched a man in handcuffs"),
    "Search": ("searched the house without a warrant", "searched the garage", "opened the trunk without a warrant"),
    "Bribe": ("demanded cash to drop the ticket", "pocketed cash from the owner"),
    None: ("directed traffic at the parade", "filed the weekly mileage sheet"),
}
PLACES = ("near the harbour", "in the old town", "behind the station", "at the north gate", "by the river")


def complaints(count, seed=0, shares=(0.4, 0.4, 0.1)):
    """Each is a text and its codes."""
    random = Random(seed)
    for _ in range(count):
        codes = [code for code, share in zip(DEEDS, shares, strict=False) if random.random() < share]
        deeds = " and ".join(random.choice(DEEDS[code]) for code in codes or [None])
        yield f"It is alleged that the officer {deeds} {random.choice(PLACES)}.", frozenset(codes)


def file_of_documents(ws, path, texts):
    """One page and one document for each text. Returns their ids."""
    typed(*texts, size=6).save(path, no_new_id=True)  # samples are drawn by file id, which must not vary
    api.run(ws, [path], workers=1)
    pages = list(ws.page_ids())
    ws.labels.add([PageLabel(page, None, True) for page in pages], "test")
    api.refresh(ws)
    return [page.docid for page in pages]


def train(ws, examples=None, embeddings=False, **recipe):
    with open_runtime(ws.settings, workers=1) as runtime:
        examples = examples or list(workspace_examples(ws, 1000))
        evaluation = trainer.learn_codes(ws, examples, CodeRecipe(embeddings=embeddings, **recipe), runtime)
    api.refresh(ws)
    return evaluation

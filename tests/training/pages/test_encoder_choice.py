import pytest
import torch
from in_process import inline_runtime

from unbinder.config import Settings
from unbinder.errors import UnbinderError
from unbinder.records.documents import PageId, PageVerdict
from unbinder.records.labels import PageLabel
from unbinder_models.pages.siglip import SiglipEncoder
from unbinder_training.pages.encoder_choice import stronger_encoders
from unbinder_training.pages.evaluation import Evaluation, HeldOut
from unbinder_training.pages.recipe import PageRecipe


def evaluation(right, wrong):
    label = PageLabel(PageId("f", 1), "memo", True)
    found = (PageVerdict(kind, kind, 1, True, 1, "d") for kind in ["memo"] * right + ["invoice"] * wrong)
    return Evaluation([HeldOut([label], [verdict]) for verdict in found], folds=5)


def offline(settings):
    raise UnbinderError("no network")


@pytest.mark.parametrize(
    ("right", "wrong", "encoders", "tried"),
    [(20, 10, {}, True), (29, 1, {}, False), (6, 6, {}, False), (20, 10, {"image_architecture": "resnet18"}, False)],
)
def test_the_stronger_encoder_is_tried_only_where_enough_labels_show_a_need(read_ws, right, wrong, encoders, tried):
    read_ws.settings, runtime = Settings(pages={"encoders": encoders}), inline_runtime(encoders=offline)
    assert stronger_encoders(read_ws, evaluation(right, wrong), PageRecipe(), runtime) is None
    assert ("Keeping to the quick encoder: no network" in runtime.progress.notes) == tried


def test_siglips_last_columns_are_the_vector_that_names_are_matched_to():
    encoder, pixels = (
        SiglipEncoder().eval(),
        torch.randint(256, (1, 224, 224), generator=torch.Generator().manual_seed(0)),
    )
    with torch.no_grad():
        pooled = encoder.vision_model((pixels / 127.5 - 1).expand(1, 3, -1, -1)).pooler_output
        assert torch.cosine_similarity(encoder(pixels)[:, -pooled.shape[1] :], pooled) > 0.999

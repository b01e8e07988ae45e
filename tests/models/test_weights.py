import pytest

from unbinder.config import Settings, hub
from unbinder.config.pages import IMAGE_WEIGHTS, EncoderSettings
from unbinder.errors import UnbinderError
from unbinder.predict.pages.encoder import stock_identity
from unbinder_models.weights import WEIGHTS, local_folder, pretrained_folder

TEXT, OTHER = EncoderSettings().text, "0123456789" * 4


def test_every_model_that_unbinder_names_is_pinned():
    settings = Settings()
    named = {*IMAGE_WEIGHTS.values(), TEXT, settings.regions.layoutlm.weights, settings.reading.handwriting_weights}
    assert named == set(hub.COMMITS)


def test_the_pinned_commit_is_used_wherever_the_main_branch_has_gone(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    repository, pin = tmp_path / f"models--{TEXT.replace('/', '--')}", hub.COMMITS[TEXT][-1]
    (repository / "refs").mkdir(parents=True)
    (repository / "refs/main").write_text(OTHER)
    for commit in (OTHER, pin):
        assert local_folder(TEXT) is None
        (repository / "snapshots" / commit).mkdir(parents=True)
        (repository / "snapshots" / commit / WEIGHTS).touch()
    assert [pretrained_folder(name).name for name in (TEXT, f"{TEXT}@{OTHER}")] == [pin, OTHER]


def test_a_branch_is_refused_as_a_pin():
    with pytest.raises(UnbinderError, match="give a commit"):
        pretrained_folder(f"{TEXT}@main")


@pytest.mark.parametrize("text", [TEXT, f"{TEXT}@{hub.COMMITS[TEXT][0]}"])
def test_encoders_keep_the_identity_that_released_workspaces_hold(text):
    assert stock_identity(EncoderSettings(text=text)) == "4584867e10c567b9ff0e"


def test_another_commit_is_another_identity_whether_the_user_or_the_pin_names_it(monkeypatch):
    before, named = stock_identity(EncoderSettings()), stock_identity(EncoderSettings(text=f"{TEXT}@{OTHER}"))
    monkeypatch.setitem(hub.COMMITS, TEXT, [*hub.COMMITS[TEXT], OTHER])
    assert stock_identity(EncoderSettings()) == named != before


def test_a_commit_does_not_hide_the_architecture():
    assert EncoderSettings(image=f"{IMAGE_WEIGHTS['resnet50']}@{OTHER}").image_architecture == "resnet50"

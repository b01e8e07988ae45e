"""Format 1 inferred the image encoder from a workspace's models. From format 2 on, the settings name it."""

from pathlib import Path

import yaml

from unbinder.config import SETTINGS_FILE, Settings
from unbinder.config.pages import EncoderSettings
from unbinder.workspace.models import Models
from unbinder.writing import whole_or_absent


def write_encoder_setting(root: Path) -> None:
    """Name ResNet-18 in the settings of a workspace whose models were made with it.

    With the default encoder, new pages would join none of its clusters.
    """
    from unbinder.predict.clusters import ClusterModel
    from unbinder.predict.pages.encoder import encoder_info, stock_identity

    models = Models(root / "models")
    chosen = Settings.of(root).pages.encoders
    path = root / SETTINGS_FILE
    if pages := models.latest("pages"):
        used = encoder_info(pages / "encoders").identity
    else:
        used = ClusterModel.load(clusters).info.encoders if (clusters := models.latest("clusters")) else ""
    resnet = EncoderSettings(image_architecture="resnet18", text=chosen.text, tokens=chosen.tokens)
    if "image" in chosen.model_fields_set or used != stock_identity(resnet):
        return
    text = path.read_text("utf-8-sig") if path.exists() else ""
    given = yaml.safe_load(text) or {}
    encoders = {**chosen.model_dump(exclude_unset=True), "image_architecture": "resnet18"}
    # The file's own text is kept as comments, since no writer of YAML keeps those that people added.
    before = "".join(line if line.startswith("#") else f"# {line}" for line in f"{text}\n".splitlines(True))
    with whole_or_absent(path) as draft:
        draft.write_text(before + yaml.safe_dump(given | {"pages": {"encoders": encoders}}, sort_keys=False), "utf-8")

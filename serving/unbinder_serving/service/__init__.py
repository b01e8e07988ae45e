"""The HTTP service: the API and the review app behind one guard, on BentoML."""

import os

os.environ["BENTOML_DO_NOT_TRACK"] = "True"

WORKSPACE_VARIABLE = "UNBINDER_WORKSPACE"
RUN_VARIABLE = "UNBINDER_RUN"
"""JSON that outranks the workspace's `run` settings."""
TOKEN_VARIABLE = "UNBINDER_TOKEN"
STATE_VARIABLE = "UNBINDER_STATE"
"""The folder for uploads and jobs, when it is not `served` in the workspace."""
MODELS_VARIABLE = "UNBINDER_MODELS"
"""In a Bento, JSON that gives the folder of each kind of model in BentoML's store."""
MODELS_URL_VARIABLE = "UNBINDER_MODELS_URL"
"""Where the models' service listens, when BentoML did not start it."""

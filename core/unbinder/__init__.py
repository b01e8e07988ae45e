"""Turn piles of scanned, redacted records into counted, typed, searchable documents."""

import os

# These libraries read their switches when first imported, and documents stay on the machine.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

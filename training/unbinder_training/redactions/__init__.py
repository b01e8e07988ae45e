"""Generated pages with redactions and their look-alikes, and the training of the detector on them."""

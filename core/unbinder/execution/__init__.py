"""Where work runs: worker processes, devices, and the one route to a network."""

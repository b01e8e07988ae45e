"""`python -m unbinder_training.regions` is `python -m unbinder_training regions`."""

import sys

from unbinder_training.__main__ import main

main(["regions", *sys.argv[1:]])

"""The values that stages hand to one another. All are frozen, and their boxes are upright unless they say otherwise."""

"""Learning to find the values of columns from examples of them."""

"""Training and evaluating region taggers."""

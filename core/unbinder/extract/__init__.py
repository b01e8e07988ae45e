"""Fields, and the values calculated from them."""

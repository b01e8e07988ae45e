"""The page-type network: two encoders and the head that fuses them."""

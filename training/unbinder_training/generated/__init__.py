"""Generated figures and pages with known answers, on which the shipped layout and field models are fitted."""

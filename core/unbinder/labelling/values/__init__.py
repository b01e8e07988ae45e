"""People's work on values: correcting them, sheets of them, and auditing a column."""

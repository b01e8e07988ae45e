"""Learning page types and document boundaries."""

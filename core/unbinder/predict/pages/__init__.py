"""Page types and document boundaries."""

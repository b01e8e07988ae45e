"""Writing a workspace out as tables and documents."""

"""Tables found on pages."""

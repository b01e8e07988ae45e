"""Tables found on pages and in spreadsheets."""

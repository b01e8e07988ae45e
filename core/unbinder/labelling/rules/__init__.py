"""Users' rules for pages and lines, and the label model that weighs their votes."""

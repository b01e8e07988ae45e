"""Database printouts: a report's template is learned from its repetition, and its pages are read into records."""

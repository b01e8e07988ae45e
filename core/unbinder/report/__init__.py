"""The report on a collection: its counts, how far they can be trusted, and how they were made."""

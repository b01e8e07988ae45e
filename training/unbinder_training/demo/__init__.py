"""A made-up release of records, for trying unbinder and for its tests."""

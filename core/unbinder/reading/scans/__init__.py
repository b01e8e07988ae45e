"""Reading a page from its pixels."""

"""Layex: regular expressions over the cells of a table, which give each row a role and so yield tidy records.

The method's author lists it as patented. docs/reference/layex.md says what is built on this package.
"""

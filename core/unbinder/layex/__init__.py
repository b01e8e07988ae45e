"""Layex: regular expressions over the cells of a table, which give each row a role and so yield tidy records.

The method's author lists it as patented (see docs/layex.md), so nothing else in the library is built on this package.
"""

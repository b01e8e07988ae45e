"""Emails: the messages printed in a document, and the people and threads of a collection."""

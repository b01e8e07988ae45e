"""Coding narratives: the model, people's codes, and the queue of documents to code next."""

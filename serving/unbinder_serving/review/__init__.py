"""The review app: a workspace's pages, labels and models in a browser, for people who do not program."""

UPLOADS = "originals"
"""The workspace's folder for files that came through the browser."""

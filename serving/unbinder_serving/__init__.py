"""Every way in: the command line, the HTTP service, the review app and batch scoring."""

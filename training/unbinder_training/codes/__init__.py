"""Learning the user's codes, and the topics of the narratives."""

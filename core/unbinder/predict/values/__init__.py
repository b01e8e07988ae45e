"""Finding the values of taught columns among the words of a document."""

"""Reading a PDF page from its own text and drawing."""

"""Reading a PDF page from its digital text and drawing."""

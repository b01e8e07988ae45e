"""Writing PDF pages from pictures and placed words, with nothing copied from the original file."""

"""Files and pages in, the words a person sees out."""

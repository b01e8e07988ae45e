"""Reading workbooks and delimited text as a person sees them, and writing CSV that is safe to open."""

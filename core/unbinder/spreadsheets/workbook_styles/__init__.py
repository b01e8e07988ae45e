"""What decides which cells show, and the reading library leaves out: colours, formats, shapes and sizes."""

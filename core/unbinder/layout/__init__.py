"""Pages taken apart into regions in reading order, and put back together."""

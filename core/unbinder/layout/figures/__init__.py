"""Charts, photographs and drawings, found among a page's ink."""

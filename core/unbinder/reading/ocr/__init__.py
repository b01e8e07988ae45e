"""Two OCR engines behind one interface, and the choice between them."""

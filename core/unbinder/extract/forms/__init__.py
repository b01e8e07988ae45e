"""Reading the labels and answers of forms, with no training."""

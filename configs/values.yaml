# The default recipe for `unbinder train values --config`. Anything left out keeps its value here.
strength: 1.0        # higher follows the examples more closely
fewest_examples: 3   # found on their pages, before a column is learned
most_examples: 200   # of each column; the newest are used
folds: 12

# The default recipe for `unbinder train codes --config`. Anything left out keeps its value here.
embeddings: true           # false is much faster and needs no download, but is less accurate
topics: 30                 # at most; a small collection gets fewer
topic_weight: 0.5          # how much the topics count beside the terms
strength: 2.0              # higher follows the examples more closely
fewest_examples: 5         # narratives with a code, and without it, before the model gives it
folds: 5
uncoded_narratives: 10000  # how many of them help to find terms and topics
seed: 0

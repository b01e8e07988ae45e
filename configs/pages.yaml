# The default recipe for page types and document starts:
#   unbinder train pages -w WS --config configs/pages.yaml
branches: {image: 0.25, text: 0.25, terms: 0.5}  # shares of the fused vector; 0 turns one off
rank: 96                # directions kept from each branch
unlabelled_pages: 2000  # the most that are learned from
rounds: 3               # times the model labels those pages and learns from its surest answers
sure: 0.8
guess_weight: 0.3       # what such an answer counts for beside a person's label
type_penalty: 0.02
start_penalty: 0.05
familiar: 0.42          # raise it to call more pages unknown
seed: 0

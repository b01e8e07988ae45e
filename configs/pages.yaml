# The default recipe for page types and document starts:
#   unbinder train pages -w WS --config configs/pages.yaml
try_stronger: true      # try SigLIP where the quick image encoder cross-validates poorly
# Shares of the fused vector; 0 turns one off. With SigLIP the default is 0.45, 0.1 and 0.45.
# branches: {image: 0.25, text: 0.25, terms: 0.5}
rank: 96                # directions kept from each branch
unlabelled_pages: 2000  # the most that are learned from
rounds: 3               # times the model labels those pages and learns from its surest answers
sure: 0.8
guess_weight: 0.3       # what such an answer counts for beside a person's label
type_penalty: 0.02
start_penalty: 0.05
familiar: 0.42          # raise it to call more pages unknown
least_confidence: 0.55  # a document is unknown below this
name_weight: 0.6        # what SigLIP's reading of the types' names counts for
seed: 0

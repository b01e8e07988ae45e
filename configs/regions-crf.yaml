# The feature CRF, with a wider search than the default. Replace the regexes with your documents' own.
model: crf
patterns:
  page_number: '(?i)\bpage \d+ of \d+'
  date: '\b\d{1,2}[/-]\d{1,2}[/-]\d{2,4}\b'
pattern_reach: 1
crf:
  grid:
    features: [all, sections]
    l2: [0.03, 0.3, 1.0]
    doubt: [2.0, 1.5, 1.0, 0.0]

# Rules for the pile that `unbinder demo` makes. Try them with:
#
#     unbinder rules configs/rules-example.yaml -w WS
#
# A rule votes when all of its conditions hold. Put patterns in single quotes, which keep backslashes as they are.
# docs/reference/rules.md lists every condition.

pages:
  - name: report heading
    type: incident_report
    starts_document: true
    text: 'incident report'
    unless: 'continued|page [2-9]'
    within: [0, 0, 1, 0.2] # left, top, right, bottom, as shares of the page

  - name: report wording
    type: incident_report
    text: '\b(narrative|reporting officer)\b'

  - name: invoice wording
    type: invoice
    text: '\binvoice\b'

  - name: priced table
    type: invoice
    has: table
    text: '\btotal\b'

  - name: memo heading
    type: memo
    starts_document: true
    text: '^memo(randum)?\b'
    within: [0, 0, 1, 0.25]

  - name: later page
    starts_document: false
    text: '\bpage ([2-9]|\d\d+) of \d+'

lines:
  - name: title at the top
    label: heading
    kind: title
    within: [0, 0, 1, 0.2]

  - name: start of the narrative
    label: narrative
    previous: '^narrative\b'

  - name: item row
    label: item
    role: row

  - name: page number
    label: footer
    text: '\bpage \d+ of \d+'
    within: [0, 0.85, 1, 1]

# A dataset of incident reports. Add it to a workspace's unbinder.yaml; see docs/reference/settings.md.
dataset:
  decimal: point
  columns:
    report_number:
      fields: [Report number, Report no, Case number]
      types: [incident_report]
    date:
      type: date
      fields: [Date, Date of incident, Issued]
    district:
      type: category
      fields: [District]
      types: [incident_report]
      categories:
        harbour: [Harbor]
        northgate: []
        riverside: []
        old_town: []
        eastfield: []
    damage:
      type: money
      fields: [Damage]
      types: [incident_report]
  calculated:
    child_present:
      types: [incident_report]
      rule: |
        any(
          column("Age") of "People" < 18,
          checked("Children"),
          mentions("\b(child(ren)?|kids?|juveniles?|infants?|toddlers?|bab(y|ies))\b"),
        )

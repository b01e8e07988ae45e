"""What documents say: their fields, sections, emails and printed records, and the columns calculated from those."""

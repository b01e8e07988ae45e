"""What a workbook shows and hides that the reading library leaves out: colours, formats, rules, shapes and sizes."""

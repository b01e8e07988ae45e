"""What a workbook shows and hides that the reading library leaves out: colours, formats, hidden rows and columns."""

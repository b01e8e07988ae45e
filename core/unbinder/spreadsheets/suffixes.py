"""The file names of spreadsheets. They are asked for without the reading libraries, which are slow to import."""

ZIPPED_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".ods")
SPREADSHEET_SUFFIXES = (*ZIPPED_SUFFIXES, ".xls", ".csv", ".tsv")
"""Files that are taken for spreadsheets wherever they are found."""
TABLE_FILE_SUFFIXES = (*SPREADSHEET_SUFFIXES, ".tab", ".txt")
"""Files that are read as spreadsheets when a user asks for their tables."""

"""A spreadsheet's column to concepts: the sheet in, and the same sheet out with the links beside it."""

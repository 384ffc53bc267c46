"""The mapped sheet as a workbook. Cells go into its XML, so all else stays: openpyxl would drop formulas' results."""

"""One record for a ward or an exam office. The workbook, the page and the commands are views."""

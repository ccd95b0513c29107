"""From surveillance files to a table of reports, with an account of what was left out."""

"""The judge of each claim: from a chapter's results to a `Finding`."""

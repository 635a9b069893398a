"""One vocabulary in several formats, for the scenario that compares their speed."""

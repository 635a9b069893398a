"""The verify command, which compares a server with the installed AutoTokenizer."""

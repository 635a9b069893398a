"""The requests and templates with which compare_renders.py asks tokserve and vLLM."""

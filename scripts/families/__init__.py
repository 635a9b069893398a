"""The models that vLLM renders without a template: requests for them, and their references."""

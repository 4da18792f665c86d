"""The tracks. Each supplies its cases, its questions and what its numbers mean."""

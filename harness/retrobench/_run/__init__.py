"""Asking every method every question: workers, lanes, the cache and the progress bar."""

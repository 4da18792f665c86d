"""Statistics over results, written once for every track."""

"""The checks that every plugin should pass, each with advice on how to."""

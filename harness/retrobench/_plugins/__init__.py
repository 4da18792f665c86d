"""Finding plugins, validating their parameters, and knowing when their code has changed."""

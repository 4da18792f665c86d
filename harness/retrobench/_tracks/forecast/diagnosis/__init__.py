"""What kind of series this is, before anyone tries to forecast it."""

"""What each kind of plugin is handed, and what it must offer."""

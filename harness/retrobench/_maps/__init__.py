"""What the harness makes of a map plugin: orbits forward, and the tree of preimages."""

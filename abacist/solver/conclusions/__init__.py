"""From finished working to a checked answer."""

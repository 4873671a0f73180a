"""Settings, their layers, and which layer may set what."""

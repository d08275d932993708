"""Everything that can decide: scripted, simulated, recorded and live."""

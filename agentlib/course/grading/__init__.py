"""What `agentlib grade` does: find the hand-ins, run each one, and report on the class."""

"""One module for each `agentlib` command."""

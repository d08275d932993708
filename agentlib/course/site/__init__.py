"""What `agentlib site` does: the course as HTML pages that need no kernel and no network."""

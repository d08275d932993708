"""The worlds that the course's agents work in."""

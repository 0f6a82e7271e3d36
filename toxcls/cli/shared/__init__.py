"""What the commands of both tools share."""

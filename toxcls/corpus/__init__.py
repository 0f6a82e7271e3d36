"""Reading users' files and writing results, for the commands of both tools."""

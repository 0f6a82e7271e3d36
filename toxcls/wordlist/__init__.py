"""The word-list scorer. Its public face is `toxcls.load("etox")` and `toxcls.lists`."""

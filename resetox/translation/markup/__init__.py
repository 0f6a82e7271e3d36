"""What must come through a translation as it is: placeholders, tags, links, emoji and unknown characters."""

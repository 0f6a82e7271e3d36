"""The page on which a person reviews translations: its markup, style and script, and what fills them."""

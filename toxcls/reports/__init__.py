"""What every evaluation gives: figures with intervals, as tables, JSON or a page."""

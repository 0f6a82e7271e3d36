"""Languages, words and sentences, and text that is safe to show."""

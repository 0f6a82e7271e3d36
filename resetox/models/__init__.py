"""What differs by model family, and the one place that touches the cache classes of transformers."""

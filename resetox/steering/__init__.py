"""What every method shares, whether it steers beams or samples. Nothing here knows which of the two it serves."""

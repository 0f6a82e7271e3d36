"""Everything in toxcls that needs torch. Nothing imports it until a neural model is asked for."""

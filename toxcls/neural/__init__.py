"""Everything in toxcls that needs torch. Nothing imports it until a model is asked for."""

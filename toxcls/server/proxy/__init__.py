"""`toxcls serve --upstream`: guards the replies of an OpenAI-style chat server."""

"""How strong an agent is: on the ladder, and against perfect play."""

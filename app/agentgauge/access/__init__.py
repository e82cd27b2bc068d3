"""Works out who is calling and what they may reach, and records what they have done."""

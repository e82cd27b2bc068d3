"""Who is calling, what they may reach, and what they have done."""

"""Who has an account and a place in a project: passwords, accounts, members and invitations to join."""

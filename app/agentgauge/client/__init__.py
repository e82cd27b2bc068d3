"""The collector and the API client, which run inside users' programs and so import nothing heavy."""

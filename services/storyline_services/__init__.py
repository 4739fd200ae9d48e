"""What users call: the query agent, the HTTP API and the command line."""

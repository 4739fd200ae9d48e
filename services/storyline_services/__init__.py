"""What users call: the query agent, the HTTP API, the Python client and the command line."""

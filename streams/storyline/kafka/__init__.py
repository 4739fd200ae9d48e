"""Kafka plumbing: connections, topics, ACLs and message formats."""

"""The serve role: answers requests from Kafka and HTTP, and announces watches."""

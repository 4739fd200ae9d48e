"""The types of every question and answer, as they go over Kafka and HTTP. They need no numpy."""

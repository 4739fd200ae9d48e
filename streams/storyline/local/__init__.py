"""The Python interface: a client of a data folder, and the methods and results of every client."""

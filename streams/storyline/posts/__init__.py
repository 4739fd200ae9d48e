"""The boundary that turns every input shape into a `Post`."""

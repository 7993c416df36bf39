"""The arithmetic of an evaluation campaign. It needs no server and does not import Django."""

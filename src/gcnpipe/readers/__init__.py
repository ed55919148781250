"""Files in, one `Graph` out."""

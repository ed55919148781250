"""From the user's files, frames and matrices to a `Graph`."""

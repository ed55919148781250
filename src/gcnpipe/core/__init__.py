"""What every stage shares: errors, params, paths and files."""
